#include "tuning/space/ball.hpp"

#include <algorithm>
#include <limits>

namespace rotund {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double coordinate_of(const Parameter& parameter, double setting) {
  if (!parameter.log) return (setting - parameter.value) / parameter.radius;
  return setting > 0 ? std::log(setting / parameter.value) / std::log(parameter.radius)
                     : -kInfinity;
}

}  // namespace

Ball::Ball(std::vector<Parameter> parameters, GeometryPtr set)
    : parameters_(std::move(parameters)), set_(std::move(set)) {
  for (const Parameter& parameter : parameters_) {
    lowest_.push_back(coordinate_of(parameter, parameter.min.value_or(-kInfinity)));
    highest_.push_back(coordinate_of(parameter, parameter.max.value_or(kInfinity)));
    grids_.push_back(step_of(parameter) == 0 ? Grid()
                                             : Grid(parameter, parameter.min.value_or(-kInfinity),
                                                    parameter.max.value_or(kInfinity)));
  }
}

void Ball::confine(Span point) const {
  double share = 1;  // of the way from the centre to the point that is within the bounds
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const double kept = std::clamp(point[i], lowest_[i], highest_[i]);
    if (kept != point[i]) share = std::min(share, kept / point[i]);
  }
  if (share == 1) return;
  Vector kept(point.size());
  for (std::size_t i = 0; i < kept.size(); ++i)
    kept[i] = std::clamp(point[i], lowest_[i], highest_[i]);
  // Clamping can leave a skewed set. Moving towards the centre keeps both the set and the bounds.
  const std::optional<double> gauge = set_->gauge(kept);
  gauge ? scale(1 / std::max(1.0, *gauge), kept, point) : scale(share, point, point);
}

void Ball::decode(Span point, Random* random) const {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    const double least = parameter.min.value_or(-kInfinity);
    const double most = parameter.max.value_or(kInfinity);
    double setting = parameter.log ? parameter.value * std::pow(parameter.radius, point[i])
                                   : parameter.value + parameter.radius * point[i];
    if (point[i] <= lowest_[i]) setting = least;  // exactly, whatever the rounding
    if (point[i] >= highest_[i]) setting = most;
    point[i] = step_of(parameter) == 0
                   ? std::clamp(setting, least, most)
                   : grids_[i].rounded(setting, random != nullptr ? random->uniform() : 0.5);
  }
}

}  // namespace rotund
