#include "tuning/space/grid.hpp"

#include <algorithm>

namespace rotund {

Grid::Grid(const Parameter& parameter, double least, double most)
    : anchor_(parameter.has_value ? parameter.value : parameter.min.value_or(0)),
      step_(step_of(parameter)) {
  double scale = 1;
  for (int digits = 0; digits <= 22; ++digits, scale *= 10) {  // further powers are not exact
    const double anchor = std::round(anchor_ * scale), step = std::round(step_ * scale);
    if (std::max(std::abs(anchor), step) > 1e15) break;
    if (anchor / scale != anchor_ || step / scale != step_) continue;
    scale_ = scale;
    anchor_ = anchor;
    step_ = step;
    break;
  }
  // The quotient may be off by a rounding, so the settings themselves decide.
  first_ = std::round(index_of(parameter.log ? std::max(least, 0.0) : least));
  if (at(first_) < least || (parameter.log && at(first_) <= 0)) ++first_;
  last_ = std::round(index_of(most));
  if (at(last_) > most) --last_;
}

}  // namespace rotund
