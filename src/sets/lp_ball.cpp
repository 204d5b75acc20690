#include "sets/lp_ball.hpp"

#include "sets/lp_dual.hpp"
#include "sets/lp_norm.hpp"

namespace rotund {

double LpBall::support(ConstSpan direction, Span maximiser) const {
  const double value = lp_support(direction, p_, maximiser);
  if (radius_ != 1) scale(radius_, maximiser, maximiser);
  return radius_ * value;
}

std::optional<double> LpBall::gauge(ConstSpan point) const { return lp_norm(point, p_) / radius_; }

SetConstants LpBall::constants() const {
  SetConstants constants = lp_curvature(p_);
  if (!constants.curved) return constants;
  constants.probe_radius = constants.outer_radius = radius_;
  constants.inner_radius = euclidean_radii().inner;
  return constants;
}

Radii LpBall::euclidean_radii() const {
  const Radii unit = lp_radii(dimension(), p_);
  return {radius_ * unit.inner, radius_ * unit.outer};
}

void LpBall::project(Span point) const {
  if (radius_ != 1) scale(1 / radius_, point, point);
  lp_project(point, p_);
  if (radius_ != 1) scale(radius_, point, point);
}

std::unique_ptr<DualState> LpBall::dual_state() const {
  return make_lp_dual(dimension(), conjugate(p_), radius_);
}

}  // namespace rotund
