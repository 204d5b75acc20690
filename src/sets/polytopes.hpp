#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// Probability vectors. Learners that need a list of actions play its corners.
class Simplex final : public Geometry {
 public:
  using Geometry::Geometry;

  double support(ConstSpan direction, Span maximiser) const override;
  SetConstants constants() const override { return {.smooth = false, .curved = false}; }
  bool symmetric() const override { return false; }
  Vector centre() const override;
  Radii euclidean_radii() const override { return {0, 1}; }
  std::optional<Matrix> listed_actions() const override;
};

/// The rows of a table. Its centre is their mean, which playing at random achieves.
class FiniteSet final : public Geometry {
 public:
  explicit FiniteSet(Matrix actions) : Geometry(actions.columns), actions_(std::move(actions)) {}

  double support(ConstSpan direction, Span maximiser) const override;
  SetConstants constants() const override { return {.smooth = false, .curved = false}; }
  bool symmetric() const override { return false; }
  Vector centre() const override;
  Radii euclidean_radii() const override;
  std::optional<Matrix> listed_actions() const override { return actions_; }

 private:
  Matrix actions_;
};

}  // namespace rotund
