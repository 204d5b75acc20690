#pragma once

#include <cmath>

#include "rotund/study/study_types.hpp"

namespace rotund {

/// 0 if it has none.
inline double step_of(const Parameter& parameter) {
  return parameter.step != 0 ? static_cast<double>(parameter.step) : parameter.real_step;
}

/// The settings that a step allows between two limits, which may be infinite. They are worked out
/// in decimals, so three steps of 0.1 make 0.3.
class Grid {
 public:
  Grid() = default;
  Grid(const Parameter& parameter, double least, double most);

  /// In steps from today's value, or from `min` where there is none.
  double index_of(double setting) const { return (setting * scale_ - anchor_) / step_; }
  double at(double index) const { return (anchor_ + step_ * index) / scale_; }
  double first() const { return first_; }
  double last() const { return last_; }

  /// A `nudge` of 0.5 rounds to the nearest, and a uniform one up or down without bias.
  double rounded(double setting, double nudge) const {
    return at(std::fmin(std::fmax(std::floor(index_of(setting) + nudge), first_), last_));
  }

 private:
  double scale_ = 1, anchor_ = 0, step_ = 1, first_ = 0, last_ = 0;
};

}  // namespace rotund
