#include "tuning/safety/counsel.hpp"

#include <algorithm>

namespace rotund {
namespace {

// In deviations.
constexpr double kHint = 2, kSign = 2.5, kSure = 3;

class Counsellor {
 public:
  Counsellor(Advice advice, const Influence& influence)
      : space_(influence.space()),
        view_(influence),
        advice_(std::move(advice)),
        point_(space_.size()),
        today_(space_.size()),
        matters_(space_.size()),
        idle_(space_.size()) {
    space_.encode(advice_.settings, point_);
    space_.encode(space_.start(), today_);
    advice_.convictions.resize(space_.size());
    advice_.idle.resize(space_.size());
    for (std::size_t i = 0; i < space_.size(); ++i)
      matters_[i] = !advice_.idle[i] && view_.matters(i);
  }

  Counsel give(bool cautious, bool today_will_do) {
    const bool blank = shows_nothing(cautious);
    std::vector<bool> back(space_.size());
    for (std::size_t i = 0; i < space_.size(); ++i) {
      idle_[i] = advice_.idle[i] || (blank && today_will_do) || seems_idle(i, cautious);
      back[i] = idle_[i] && std::isfinite(advice_.convictions[i]);
    }
    if (cautious && today_will_do && gains_nothing()) back.assign(back.size(), true);
    Vector settings = space_.returned(advice_.settings, back);
    if (blank) advice_.expected_loss.reset();
    advice_.settings = std::move(settings);
    advice_.reach = space_.reach(advice_.settings);
    space_.encode(advice_.settings, point_);
    Counsel counsel;
    for (std::size_t i = 0; i < space_.size(); ++i) {
      if (space_.axes()[i].kind() == Axis::Kind::kFixed) continue;
      const std::string& name = (*space_.parameters())[i].name;
      if (matters_[i]) counsel.matter.push_back(name);
      if (idle_[i] && !space_.is_moved(advice_.settings, i)) counsel.idle.push_back(name);
    }
    counsel.widen = worth_widening();
    counsel.advice = std::move(advice_);
    return counsel;
  }

 private:
  bool shows_nothing(bool cautious) const {
    return view_.stands() && advice_.conviction < (cautious ? kSure : kHint) &&
           view_.evidence() < kSign && std::ranges::find(matters_, true) == matters_.end();
  }

  /// No evidence is not enough: narrow probes show none of a move that was well worth making.
  bool seems_idle(std::size_t axis, bool cautious) const {
    if (!view_.stands() || matters_[axis] || advice_.convictions[axis] >= kHint ||
        view_.evidence(axis) >= kSign)
      return false;
    Vector other = point_;
    other[axis] = today_[axis];
    const auto [cost, error] = view_.change(point_, other);
    return cost <= kHint * error && error <= (cautious ? 0.6 : 0.3) * view_.noise() &&
           !view_.risks_a_guard(point_, other);
  }

  bool gains_nothing() const {
    if (!view_.stands() || advice_.conviction >= kSure) return false;
    const auto [cost, error] = view_.change(point_, today_);
    return cost <= kHint * error && error <= 0.6 * view_.noise();
  }

  /// Those at a bound or at the set's edge, for which a step back in is shown to be worse.
  std::vector<std::string> worth_widening() const {
    constexpr double kEdge = 0.95, kStep = 0.02;
    const std::vector<std::string> bounded = space_.at_bounds(advice_.settings);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < space_.size() && view_.stands(); ++i) {
      const Parameter& parameter = (*space_.parameters())[i];
      const bool at_bound = std::ranges::find(bounded, parameter.name) != bounded.end();
      const bool at_edge = parameter.radius != 0 && advice_.reach >= kEdge &&
                           std::abs(point_[i] - today_[i]) > 5 * kStep;
      if (!matters_[i] || (!at_bound && !at_edge)) continue;
      Vector inner = point_;
      inner[i] += point_[i] > (at_bound ? 0.5 : today_[i]) ? -kStep : kStep;
      const auto [cost, error] = view_.change(point_, inner);
      if (cost > kSure * error) names.push_back(parameter.name);
    }
    return names;
  }

  const Space& space_;
  Influence::View view_;
  Advice advice_;
  Vector point_, today_;
  std::vector<bool> matters_, idle_;
};

}  // namespace

Counsel weigh_advice(Advice advice, const Influence& influence, bool cautious, bool today_will_do) {
  return Counsellor(std::move(advice), influence).give(cautious, today_will_do);
}

}  // namespace rotund
