#pragma once

#include <memory>
#include <optional>

#include "numeric/matrix.hpp"
#include "rotund/sets/action_set.hpp"
#include "sets/dual_state.hpp"

namespace rotund {

class AffineMap;
class Geometry;
using GeometryPtr = std::shared_ptr<const Geometry>;

/// A set as the image of a simpler one.
struct Frame {
  GeometryPtr base;
  std::shared_ptr<const AffineMap> map;
};

/// Of Euclidean balls about the centre, inside the set and around it.
struct Radii {
  double inner, outer;
};

/// A set as the library sees it, with the abilities that only some sets have. Learners ask for
/// them when they are built. Here `support` also takes a zero direction, for which any point of
/// the set will do, and an empty `maximiser`, for the value alone.
class Geometry : public ActionSet {
 public:
  using ActionSet::ActionSet;

  /// Symmetric about 0.
  virtual bool symmetric() const { return true; }
  /// The action of doing nothing.
  virtual Vector centre() const { return Vector(dimension()); }
  /// The largest size that the loss <cost, action> can have.
  double polar_norm(ConstSpan cost) const;
  /// The least loss <cost, action>.
  double least_loss(ConstSpan cost) const;

  virtual Radii euclidean_radii() const = 0;
  /// It is a Euclidean ball about 0.
  bool euclidean() const;

  virtual bool projects() const { return false; }
  /// Moves a point to the nearest one of the set.
  virtual void project(Span point) const;

  /// If only these rows may be played.
  virtual std::optional<Matrix> listed_actions() const { return std::nullopt; }

  /// If the set is another one shifted or stretched. Learners always work on that other one.
  virtual std::optional<Frame> placement() const { return std::nullopt; }
  /// If a linear map makes the set rounder.
  virtual std::optional<Frame> rounding() const { return std::nullopt; }

  /// The set must outlive it. The default recomputes the support function at every change.
  virtual std::unique_ptr<DualState> dual_state() const;
};

}  // namespace rotund
