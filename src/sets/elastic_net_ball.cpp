#include "sets/elastic_net_ball.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/roots.hpp"
#include "sets/lp_norm.hpp"

namespace rotund {

double ElasticNetBall::support(ConstSpan direction, Span maximiser) const {
  const double unit = max_abs(direction);
  if (unit == 0) return lp_support(direction, 2, maximiser);
  // The multiplier of the constraint. Each pass keeps the entries above its threshold, and can only
  // raise it, so a few passes do the work of a sort.
  const double l2 = 1 - l1_;
  double multiplier = 1 / std::sqrt(4 * l2 + l1_ * l1_);
  for (;;) {
    double squares = 0;
    double count = 0;
    for (const double d : direction) {
      const double size = std::abs(d) / unit;
      const double kept = size > l1_ * multiplier ? 1 : 0;
      squares += kept * size * size;
      count += kept;
    }
    const double next = std::sqrt(squares / (4 * l2 + count * l1_ * l1_));
    if (!(next > multiplier)) break;
    multiplier = next;
  }
  double value = 0;
  for (std::size_t i = 0; i < direction.size(); ++i) {
    const double excess = std::max(0.0, std::abs(direction[i]) / unit - l1_ * multiplier);
    const double best = std::copysign(excess / (2 * l2 * multiplier), direction[i]);
    value += best * direction[i];
    if (!maximiser.empty()) maximiser[i] = best;
  }
  return value;
}

double ElasticNetBall::gauge_from(double sum_of_sizes, double length) const {
  const double half = l1_ * sum_of_sizes / 2;
  return half + std::hypot(half, std::sqrt(1 - l1_) * length);
}

std::optional<double> ElasticNetBall::gauge(ConstSpan point) const {
  return gauge_from(lp_norm(point, 1), euclidean_norm(point));
}

SetConstants ElasticNetBall::constants() const {
  const Radii radii = euclidean_radii();
  return {.probe_radius = radii.outer,
          .alpha = (1 - l1_) * radii.inner * radii.inner,
          .inner_radius = radii.inner,
          .outer_radius = radii.outer,
          .smooth = false};
}

Radii ElasticNetBall::euclidean_radii() const {
  return {1 / gauge_from(std::sqrt(static_cast<double>(dimension())), 1), 1 / gauge_from(1, 1)};
}

void ElasticNetBall::project(Span point) const {
  const auto shrunk = [&](double y, double weight) {
    return std::max(0.0, std::abs(y) - weight * l1_) / (1 + 2 * weight * (1 - l1_));
  };
  const auto room = [&](double weight) {
    double used = 0;
    for (const double y : point) {
      const double x = shrunk(y, weight);
      used += x * (l1_ + (1 - l1_) * x);
    }
    return 1 - used;
  };
  const double weight = rising_root(room, 0, max_abs(point) / l1_);
  for (double& y : point) y = std::copysign(shrunk(y, weight), y);
}

}  // namespace rotund
