#include "sets/lp_norm.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numeric/borrowed.hpp"
#include "numeric/roots.hpp"

namespace rotund {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double sign_of(double x) { return x == 0 ? 0 : std::copysign(1.0, x); }

/// The x >= 0 with x + weight x^(p-1) = y. In ln x the equation's logarithm is convex, so Newton's
/// method falls to the root from above.
double shrunk(double y, double weight, double p) {
  if (y == 0 || weight == 0) return y;
  const double log_y = std::log(y);
  const double log_weight = std::log(weight);
  double log_x = std::min(log_y, (log_y - log_weight) / (p - 1));
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double own = std::exp(log_x - log_y);
    const double pull = std::exp(log_weight + (p - 1) * log_x - log_y);
    const double step = std::log(own + pull) * (own + pull) / (own + (p - 1) * pull);
    log_x -= step;
    if (step < 1e-9) break;  // the error is now its square
  }
  return std::exp(log_x);
}

void project_curved(Span point, double p) {
  Borrowed space(point.size());
  const Span sizes = space.span();
  const auto room = [&](double weight) {
    for (std::size_t i = 0; i < point.size(); ++i) sizes[i] = shrunk(std::abs(point[i]), weight, p);
    const double gap = 1 - lp_norm(sizes, p);
    return std::abs(gap) < 1e-13 ? 0 : gap;
  };
  room(rising_root(room, 0, lp_norm(point, conjugate(p))));
  const double length = lp_norm(sizes, p);
  for (std::size_t i = 0; i < point.size(); ++i)
    point[i] = std::copysign(sizes[i] / length, point[i]);
}

void project_l1(Span point) {
  Borrowed space(point.size());
  const Span sizes = space.span();
  std::ranges::transform(point, sizes.begin(), [](double x) { return std::abs(x); });
  const double level = water_level(sizes);
  for (double& x : point) x = std::copysign(std::max(0.0, std::abs(x) - level), x);
}

}  // namespace

double conjugate(double p) {
  if (p == 1) return kInfinity;
  return p == kInfinity ? 1 : p / (p - 1);
}

double lp_norm(ConstSpan x, double p) {
  if (p == 2) return euclidean_norm(x);
  const double unit = max_abs(x);
  if (unit == 0 || p == kInfinity) return unit;
  return unit * std::pow(signed_powers(x, unit, p - 1, {}), 1 / p);
}

double lp_support(ConstSpan direction, double p, Span maximiser) {
  const double dual = conjugate(p);
  if (maximiser.empty()) return lp_norm(direction, dual);
  const double unit = p == 2 ? euclidean_norm(direction) : max_abs(direction);
  if (unit == 0) {
    std::ranges::fill(maximiser, 0.0);
    return 0;
  }
  if (p == 2 && unit > 1e-300) {
    scale(1 / unit, direction, maximiser);
    return unit;
  }
  if (p == 1) {
    const auto top = std::ranges::max_element(direction, {}, [](double d) { return std::abs(d); });
    Action::on_axis(static_cast<std::size_t>(top - direction.begin()), sign_of(*top))
        .write(maximiser);
    return unit;
  }
  if (p == kInfinity) {
    const double value = lp_norm(direction, 1);
    std::ranges::transform(direction, maximiser.begin(), sign_of);
    return value;
  }
  const double total = signed_powers(direction, unit, dual - 1, maximiser);
  const double root = std::pow(total, 1 / dual);
  scale(root / total, maximiser, maximiser);
  return unit * root;
}

void lp_project(Span point, double p) {
  const double length = lp_norm(point, p);
  if (length <= 1) return;
  if (p == 2) return scale(1 / length, point, point);
  if (p == 1) return project_l1(point);
  if (p < kInfinity) return project_curved(point, p);
  for (double& x : point) x = std::clamp(x, -1.0, 1.0);
}

Radii lp_radii(std::size_t dimension, double p) {
  const double diagonal = std::pow(static_cast<double>(dimension), 0.5 - 1 / p);
  return {std::min(1.0, diagonal), std::max(1.0, diagonal)};
}

SetConstants lp_curvature(double p) {
  if (p == 1 || p == kInfinity) return {.smooth = false, .curved = false};
  return {.probe_radius = 1,
          .q = std::max(2.0, p),
          .alpha = p <= 2 ? p - 1 : std::exp2(2 - p),
          .outer_radius = 1};
}

// Michelot's iteration: the level only rises, and entries below it drop out for good.
double water_level(ConstSpan x) {
  double level = std::ranges::max(x) - 1;
  for (;;) {
    double sum = 0;
    double count = 0;
    for (const double value : x) {
      if (value >= level) sum += value, count += 1;
    }
    const double next = (sum - 1) / count;
    if (!(next > level)) return level;
    level = next;
  }
}

}  // namespace rotund
