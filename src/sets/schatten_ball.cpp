#include "sets/schatten_ball.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "sets/lp_dual.hpp"
#include "sets/lp_norm.hpp"
#include "sets/schatten_dual.hpp"

namespace rotund {

double SchattenBall::support(ConstSpan direction, Span maximiser) const {
  if (p_ == 2 || max_abs(direction) == 0) return lp_support(direction, 2, maximiser);
  SingularSystem system = singular_system(direction, rows_);
  Vector& values = system.values;
  // Rounding in a zero singular value would grow under a power below 1.
  std::ranges::replace_if(values, [least = 1e-14 * values[0]](double v) { return v < least; }, 0.0);
  const double value = lp_support(values, p_, values);
  if (!maximiser.empty()) system.with_values(values, maximiser);
  return value;
}

std::optional<double> SchattenBall::gauge(ConstSpan point) const {
  return lp_norm(singular_system(point, rows_).values, p_);
}

SetConstants SchattenBall::constants() const {
  SetConstants constants = lp_curvature(p_);
  if (!constants.curved) return constants;
  constants.inner_radius =
      p_ <= 2 ? euclidean_radii().inner : std::pow(static_cast<double>(dimension()), 1 / p_ - 0.5);
  return constants;
}

Radii SchattenBall::euclidean_radii() const { return lp_radii(std::min(rows_, columns_), p_); }

void SchattenBall::project(Span point) const {
  if (p_ == 2) return lp_project(point, 2);
  SingularSystem system = singular_system(point, rows_);
  if (lp_norm(system.values, p_) <= 1) return;
  lp_project(system.values, p_);
  system.with_values(system.values, point);
}

std::unique_ptr<DualState> SchattenBall::dual_state() const {
  if (p_ == 2 || std::min(rows_, columns_) == 1) return make_lp_dual(dimension(), 2, 1);
  return p_ < 2 ? make_schatten_dual(rows_, columns_, conjugate(p_)) : Geometry::dual_state();
}

}  // namespace rotund
