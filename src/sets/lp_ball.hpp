#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// {x : |x|_p <= radius}, for 1 <= p <= infinity.
class LpBall final : public Geometry {
 public:
  LpBall(std::size_t dimension, double p, double radius = 1)
      : Geometry(dimension), p_(p), radius_(radius) {}

  double p() const { return p_; }
  double radius() const { return radius_; }

  double support(ConstSpan direction, Span maximiser) const override;
  std::optional<double> gauge(ConstSpan point) const override;
  SetConstants constants() const override;
  Radii euclidean_radii() const override;
  bool projects() const override { return true; }
  void project(Span point) const override;
  std::unique_ptr<DualState> dual_state() const override;

 private:
  double p_, radius_;
};

}  // namespace rotund
