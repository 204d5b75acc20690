#include "tuning/space/constraint.hpp"

#include <algorithm>

namespace rotund {
namespace {

/// Sums of decimals are off by about this share of their terms.
constexpr double kRounding = 1e-14;
constexpr double kEqualEnough = 1e-12;

}  // namespace

double Constraint::breach(const std::vector<Axis>& axes, ConstSpan settings) const {
  double excess = -limit, size = std::abs(limit);
  for (const auto [axis, factor] : terms) {
    if (std::isnan(settings[axis])) return 0;
    const double term = factor * axes[axis].number_of(settings[axis]);
    excess += term;
    size += std::abs(term);
  }
  const double slack = (relation == Relation::kEqual ? kEqualEnough : kRounding) * size;
  if (relation == Relation::kEqual) excess = std::abs(excess);
  const bool kept = relation == Relation::kBelow ? excess < -slack : excess <= slack;
  if (kept) return 0;
  double reach = 1e-300;
  for (const auto [axis, factor] : terms)
    reach += std::abs(factor * (axes[axis].number_at(1) - axes[axis].number_at(0)));
  return std::max(excess / reach, kRounding);
}

bool Constraint::approach(const std::vector<Axis>& axes, Span point, bool reals_only) const {
  constexpr double kNudge = 1e-6, kLongestStep = 0.25;  // a log scale bends
  double excess = -limit, size = std::abs(limit);
  for (const auto [axis, factor] : terms) {
    const double term = factor * axes[axis].number_at(point[axis]);
    excess += term;
    size += std::abs(term);
  }
  const double margin = kEqualEnough * size / 4;
  if (relation == Relation::kEqual ? std::abs(excess) <= margin : excess < -margin) return false;
  if (relation != Relation::kEqual) excess += 2 * margin + 1e-300;

  const auto slope_of = [&](const Term& term) {
    const Axis& axis = axes[term.axis];
    if (!axis.numeric() || (reals_only && axis.discrete())) return 0.0;
    const double at = point[term.axis];
    const double slope =
        term.factor * (axis.number_at(at + kNudge) - axis.number_at(at - kNudge)) / (2 * kNudge);
    return (slope * excess > 0 ? at > 0 : at < 1) ? slope : 0;
  };
  double squares = 0;
  for (const Term& term : terms) squares += slope_of(term) * slope_of(term);
  if (!(squares > 0)) return false;
  for (const Term& term : terms) {
    const double step = std::clamp(excess * slope_of(term) / squares, -kLongestStep, kLongestStep);
    if (step != 0) point[term.axis] = std::clamp(point[term.axis] - step, 0.0, 1.0);
  }
  return true;
}

}  // namespace rotund
