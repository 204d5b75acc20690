#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// Matrices, stored row by row, whose singular values have an lp norm of at most 1.
class SchattenBall final : public Geometry {
 public:
  SchattenBall(std::size_t rows, std::size_t columns, double p)
      : Geometry(rows * columns), rows_(rows), columns_(columns), p_(p) {}

  double support(ConstSpan direction, Span maximiser) const override;
  std::optional<double> gauge(ConstSpan point) const override;
  SetConstants constants() const override;
  Radii euclidean_radii() const override;
  bool projects() const override { return true; }
  void project(Span point) const override;
  std::unique_ptr<DualState> dual_state() const override;

 private:
  std::size_t rows_, columns_;
  double p_;
};

}  // namespace rotund
