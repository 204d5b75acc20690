#pragma once

#include <algorithm>
#include <cmath>

namespace rotund {

/// Where a rising function crosses zero in [low, high], to rounding, from the side on which it is
/// not negative. False position with the Illinois rule; every fourth step halves the bracket.
template <class Function>
double rising_root(const Function& function, double low, double high) {
  double below = function(low);
  double above = function(high);
  if (below >= 0) return low;
  int last_side = 0;
  for (int step = 1; step < 400 && above > 0; ++step) {
    if (high - low <= 4e-16 * std::max(std::abs(low), std::abs(high))) break;
    double middle = low + (high - low) * (below / (below - above));
    if (step % 4 == 0 || !(middle > low && middle < high)) middle = low + (high - low) / 2;
    const double value = function(middle);
    if (value >= 0) {
      if (last_side > 0) below /= 2;
      high = middle, above = value, last_side = 1;
    } else {
      if (last_side < 0) above /= 2;
      low = middle, below = value, last_side = -1;
    }
  }
  return high;
}

struct Tangent {
  double value, slope;
};

/// Where a rising function is within `tolerance` of zero in [low, high], or else the end nearest to
/// that. Newton's method from a good guess, with bisection behind it. The last call of `function`
/// is at the point returned.
template <class Function>
double newton_root(const Function& function, double guess, double low, double high,
                   double tolerance) {
  double point = std::clamp(guess, low, high);
  bool low_seen = false;
  bool high_seen = false;
  double last_move = 2 * (high - low);
  double earlier_move = last_move;
  for (int step = 0;; ++step) {
    const Tangent at = function(point);
    if (std::abs(at.value) <= tolerance || step == 200) return point;
    (at.value < 0 ? low : high) = point;
    (at.value < 0 ? low_seen : high_seen) = true;
    double next = point - at.value / at.slope;
    if (next == point && std::isfinite(at.slope)) return point;
    if (next <= low && !low_seen) {
      next = low;
    } else if (next >= high && !high_seen) {
      next = high;
    } else if (std::isnan(next) || next <= low || next >= high ||
               (low_seen && high_seen && std::abs(next - point) > earlier_move / 2)) {
      next = low + (high - low) / 2;
      if (next <= low || next >= high) return point;
    }
    if (next == point) return point;
    earlier_move = last_move;
    last_move = std::abs(next - point);
    point = next;
  }
}

}  // namespace rotund
