#include "robust/solvers/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace rotund::robust {
namespace {

/// Where the minimum seems to be, as a share of the way from `low` to `high`.
double interpolate(const LinePoint& low, const LinePoint& high, double noise) {
  if (!std::isfinite(high.value)) return 0.01;
  const double span = high.length - low.length;
  const double rise = high.slope - low.slope;
  const double secant = -low.slope / rise;
  if (rise * span < 100 * noise) return secant;
  // The tangents meet halfway for a parabola. Elsewhere, they meet at a corner, around which the
  // slope does all its rising.
  const double corner = std::clamp((high.slope - (high.value - low.value) / span) / rise, 0.0, 1.0);
  return corner + (2 * secant - 1) * std::min(corner, 1 - corner);
}

}  // namespace

LinePoint search_line(const std::function<LinePoint(double)>& visit, const LinePoint& start,
                      double flatness) {
  const double noise = 1e-13 * std::abs(start.value);
  LinePoint low = start;
  LinePoint high;
  double length = 1;
  for (int trial = 0; trial < 50; ++trial) {
    const LinePoint at = visit(length);
    const bool finite = std::isfinite(at.value);
    if (finite && std::abs(at.slope) <= -flatness * start.slope &&
        (at.slope <= 0 || at.value <= start.value + noise)) {
      return at;
    }
    (finite && at.slope < 0 ? low : high) = at;
    if (high.length == 0) {
      length *= std::clamp(start.slope / std::min(start.slope - at.slope, -1e-300), 1.5, 8.0);
      continue;
    }
    const double span = high.length - low.length;
    if (span < 1e-9 * high.length) break;
    const double margin = trial % 4 == 3 ? 0.25 : 1e-3;
    length = low.length + span * std::clamp(interpolate(low, high, noise), margin, 1 - margin);
  }
  return visit(low.length);
}

}  // namespace rotund::robust
