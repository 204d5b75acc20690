#include "tuning/space/axis.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "tuning/space/values.hpp"

namespace rotund {

Axis::Axis(const Parameter& parameter, double extent) : log_(parameter.log) {
  if (!parameter.choices.empty()) {
    take_choices(parameter);
    return;
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  least_ = parameter.min.value_or(parameter.radius != 0 ? -kInfinity : parameter.value);
  most_ = parameter.max.value_or(parameter.radius != 0 ? kInfinity : parameter.value);
  if (parameter.radius != 0) {
    const double reach =
        log_ ? std::min(std::pow(parameter.radius, extent), 1e100) : parameter.radius * extent;
    const double slack = step_of(parameter) * 1e-9;  // so that rounding does not drop the last step
    least_ = std::max(least_, (log_ ? parameter.value / reach : parameter.value - reach) - slack);
    most_ = std::min(most_, (log_ ? parameter.value * reach : parameter.value + reach) + slack);
  }
  if (step_of(parameter) != 0) {
    grid_ = Grid(parameter, least_, most_);
    least_ = grid_.at(grid_.first());
    most_ = grid_.at(grid_.last());
  }
  usual_ = least_;
  if (least_ == most_) return;
  kind_ = step_of(parameter) != 0 ? Kind::kStepped : Kind::kReal;
  span_ = log_ ? std::log(most_ / least_) : most_ - least_;
  usual_ = parameter.has_value ? parameter.value : setting_at(0.5);
  usual_coordinate_ = coordinate_of(usual_);
}

void Axis::take_choices(const Parameter& parameter) {
  levels_ = parameter.choices.size();
  most_ = static_cast<double>(levels_ - 1);
  bool ordered = true;
  for (const Value& choice : parameter.choices) {
    const bool* flag = std::get_if<bool>(&choice);
    ordered = ordered && number_in(choice).has_value();
    numbers_.push_back(flag != nullptr ? static_cast<double>(*flag)
                                       : number_in(choice).value_or(std::nan("")));
  }
  by_rank_.resize(levels_);
  std::iota(by_rank_.begin(), by_rank_.end(), 0);
  if (ordered) std::ranges::sort(by_rank_, {}, [&](std::size_t k) { return numbers_[k]; });
  if (levels_ > 1) kind_ = ordered ? Kind::kOrdered : Kind::kCategory;
  usual_ = parameter.has_value ? parameter.value
                               : static_cast<double>(by_rank_[ordered ? (levels_ - 1) / 2 : 0]);
}

double Axis::rank_of(double setting) const {
  return static_cast<double>(std::ranges::find(by_rank_, stored_index(setting, levels_)) -
                             by_rank_.begin());
}

double Axis::coordinate_of(double setting) const {
  if (kind_ == Kind::kFixed) return 0;
  if (kind_ == Kind::kCategory) return static_cast<double>(stored_index(setting, levels_));
  if (kind_ == Kind::kOrdered) return rank_of(setting) / most_;
  return (log_ ? std::log(setting / least_) : setting - least_) / span_;
}

double Axis::setting_at(double coordinate, double nudge) const {
  if (kind_ == Kind::kReal) {
    if (coordinate == usual_coordinate_) return usual_;  // exactly, whatever the rounding
    return coordinate < 1 ? std::clamp(number_at(coordinate), least_, most_) : most_;
  }
  if (kind_ == Kind::kStepped) return grid_.rounded(number_at(coordinate), nudge);
  if (kind_ == Kind::kFixed) return usual_;
  const double place =
      kind_ == Kind::kOrdered ? std::floor(coordinate * most_ + nudge) : std::round(coordinate);
  return static_cast<double>(by_rank_[stored_index(std::clamp(place, 0.0, most_), levels_)]);
}

double Axis::stepped(double setting, int steps) const {
  if (kind_ == Kind::kStepped) return grid_.rounded(setting, 0.5 + steps);
  const double rank = std::clamp(rank_of(setting) + steps, 0.0, most_);
  return static_cast<double>(by_rank_[static_cast<std::size_t>(rank)]);
}

double Axis::cell_at(double coordinate) const {
  if (!discrete()) return 0;
  const double setting = setting_at(coordinate);
  const double here = coordinate_of(setting);
  return std::max(coordinate_of(stepped(setting, 1)) - here,
                  here - coordinate_of(stepped(setting, -1)));
}

std::optional<double> Axis::admitted(double setting) const {
  double nearest = std::clamp(setting, least_, most_);
  if (kind_ == Kind::kStepped) nearest = grid_.rounded(setting, 0.5);
  const double error = 1e-14 * std::abs(nearest) + (log_ ? 0 : 1e-15 * (most_ - least_));
  return std::abs(nearest - setting) <= error ? std::optional(nearest) : std::nullopt;
}

double Axis::number_of(double setting) const {
  return levels_ > 0 ? numbers_[stored_index(setting, levels_)] : setting;
}

double Axis::number_at(double coordinate) const {
  if (kind_ == Kind::kReal || kind_ == Kind::kStepped)
    return log_ ? least_ * std::exp(coordinate * span_) : least_ + coordinate * span_;
  if (kind_ != Kind::kOrdered) return number_of(setting_at(coordinate));
  const double rank = std::clamp(std::floor(coordinate * most_), 0.0, most_ - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(numbers_[by_rank_[below]], numbers_[by_rank_[below + 1]],
                   coordinate * most_ - rank);
}

}  // namespace rotund
