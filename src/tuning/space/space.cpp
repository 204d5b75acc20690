#include "tuning/space/space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/arguments.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_parameter(const Parameter& parameter) {
  const std::string name = "parameter " + excerpt(parameter.name);
  const auto unprintable = [](unsigned char c) { return c < 0x20; };
  if (trimmed(parameter.name).empty() || std::ranges::any_of(parameter.name, unprintable)) {
    refuse("a parameter needs a name without control characters, not '{}'",
           excerpt(parameter.name));
  }
  if (parameter.log) {
    Range::size().check(name + " has a log scale, so its value", parameter.value);
    Range{1, 1e100, true}.check(name + " has a log scale, on which the radius is a factor: radius",
                                parameter.radius);
  } else {
    Range{-1e100, 1e100}.check(name + ": value", parameter.value);
    Range::size().check(name + ": radius", parameter.radius);
  }
  const double least = parameter.min.value_or(-kInfinity);
  const double most = parameter.max.value_or(kInfinity);
  if (!(least < most)) refuse("{}: min={} must be below max={}", name, least, most);
  if (parameter.value < least || parameter.value > most) {
    refuse("{}: value={} must lie between min={} and max={}", name, parameter.value, least, most);
  }
  if (parameter.step == 0) return;
  const double reach = parameter.log ? parameter.value * (parameter.radius - 1) : parameter.radius;
  if (parameter.step < 0 || static_cast<double>(parameter.step) > reach) {
    refuse("{}: step={} must be positive and within the radius, or it could never move", name,
           parameter.step);
  }
  if (parameter.value != std::floor(parameter.value) || std::abs(parameter.value) + reach > 1e15) {
    refuse("{} has a step, so value={} must be a whole number, and stay below 1e15", name,
           parameter.value);
  }
}

double coordinate_of(const Parameter& parameter, double setting) {
  if (!parameter.log) return (setting - parameter.value) / parameter.radius;
  return setting > 0 ? std::log(setting / parameter.value) / std::log(parameter.radius)
                     : -kInfinity;
}

}  // namespace

void check_parameters(const std::vector<Parameter>& parameters) {
  std::set<std::string_view> names;
  for (const Parameter& parameter : parameters) {
    check_parameter(parameter);
    if (!names.insert(parameter.name).second)
      refuse("two parameters are called {}", excerpt(parameter.name));
  }
}

Value value_of(const Parameter& parameter, double setting) {
  return parameter.step != 0 ? Value(static_cast<std::int64_t>(setting)) : Value(setting);
}

std::string name_of(const std::vector<Parameter>& parameters, std::size_t coordinate) {
  return parameters.empty() ? fmt::format("x{}", coordinate) : parameters[coordinate].name;
}

Space::Space(std::vector<Parameter> parameters, GeometryPtr set)
    : parameters_(std::move(parameters)), set_(std::move(set)) {
  check_parameters(parameters_);
  if (!parameters_.empty() && !set_->symmetric()) {
    refuse(
        "named parameters centre the set on today's values, so it must be symmetric and have no "
        "shift");
  }
  for (const Parameter& parameter : parameters_) {
    lowest_.push_back(coordinate_of(parameter, parameter.min.value_or(-kInfinity)));
    highest_.push_back(coordinate_of(parameter, parameter.max.value_or(kInfinity)));
  }
}

void Space::confine(Span point) const {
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

void Space::decode(Span point, Random* random) const {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    double least = parameter.min.value_or(-kInfinity);
    double most = parameter.max.value_or(kInfinity);
    double setting = parameter.log ? parameter.value * std::pow(parameter.radius, point[i])
                                   : parameter.value + parameter.radius * point[i];
    if (point[i] <= lowest_[i]) setting = least;  // exactly, whatever the rounding
    if (point[i] >= highest_[i]) setting = most;
    if (parameter.step != 0) {
      const auto step = static_cast<double>(parameter.step);
      if (parameter.log) least = std::max(least, 1.0);
      least = parameter.value + step * std::ceil((least - parameter.value) / step);
      most = parameter.value + step * std::floor((most - parameter.value) / step);
      const double nudge = random != nullptr ? random->uniform() : 0.5;
      setting = parameter.value + step * std::floor((setting - parameter.value) / step + nudge);
    }
    point[i] = std::clamp(setting, least, most);
  }
}

bool Space::encode(ConstSpan settings, Span point) const {
  std::ranges::copy(settings, point.begin());
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    point[i] = coordinate_of(parameters_[i], settings[i]);
    if (!std::isfinite(point[i]) || point[i] < lowest_[i] || point[i] > highest_[i]) return false;
  }
  return true;
}

std::vector<std::string> Space::at_bounds(ConstSpan settings) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    const double room = std::min(settings[i] - parameter.min.value_or(-kInfinity),
                                 parameter.max.value_or(kInfinity) - settings[i]);
    if (room == 0 || room < static_cast<double>(parameter.step)) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace rotund
