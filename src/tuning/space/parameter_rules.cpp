#include "tuning/space/parameter_rules.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/arguments.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/space/grid.hpp"
#include "tuning/space/values.hpp"

namespace rotund {
namespace {

constexpr Range kAnySize{-1e100, 1e100};

void check_choices(const Parameter& parameter, const std::string& name) {
  if (parameter.radius != 0 || parameter.min || parameter.max || parameter.log ||
      step_of(parameter) != 0)
    refuse("{} has choices, so it takes no radius, min, max, log or step", name);
  if (parameter.choices.size() > limits::kChoices)
    refuse("{} is past the limit of {} choices", name, readable(limits::kChoices));
  std::set<std::string> seen;
  for (const Value& choice : parameter.choices) {
    kAnySize.check(name + ": a choice", number_in(choice).value_or(0));
    const std::string text = text_of(choice);
    if (text.find('\0') != std::string::npos) refuse("{}: a choice holds a null character", name);
    if (!seen.insert(text).second) refuse("{} has the choice '{}' twice", name, excerpt(text));
  }
  const double index = parameter.value;
  if (parameter.has_value &&
      (index != std::floor(index) || index < 0 || index >= static_cast<double>(seen.size())))
    refuse("{}: value={} must be the index of today's choice", name, index);
}

/// Returns how far it may move from today's value.
double check_radius(const Parameter& parameter, const std::string& name) {
  if (!parameter.has_value)
    refuse("{} has a radius, so it needs today's value as its centre", name);
  if (!parameter.log) return Range::size().check(name + ": radius", parameter.radius);
  Range{1, 1e100, true}.check(name + " has a log scale, on which the radius is a factor: radius",
                              parameter.radius);
  return parameter.value * (parameter.radius - 1);
}

/// Returns its width.
double check_range(const Parameter& parameter, const std::string& name) {
  if (!parameter.min && !parameter.max && parameter.has_value) return 0;
  if (!parameter.min || !parameter.max)
    refuse("{} needs both min and max, or a radius, or choices", name);
  const Range range = parameter.log ? Range::size() : kAnySize;
  const std::string rule =
      name + (parameter.log ? " has a log scale, so its" : " has no radius, so its");
  return range.check(rule + " max", *parameter.max) - range.check(rule + " min", *parameter.min);
}

void check_step(const Parameter& parameter, const std::string& name, double reach) {
  if (parameter.step != 0 && parameter.real_step != 0)
    refuse("{} has both step and real_step", name);
  const double step = step_of(parameter);
  if (!(step > 0) || (reach > 0 && step > reach * (1 + 1e-9))) {
    refuse("{}: step={} must be positive and within the {}, or it could never move", name, step,
           parameter.radius != 0 ? "radius" : "range");
  }
  const double anchor = parameter.has_value ? parameter.value : *parameter.min;
  if (parameter.step != 0 && (anchor != std::floor(anchor) || std::abs(anchor) + reach > 1e15)) {
    refuse("{} has a step, so value={} must be a whole number, and stay below 1e15", name, anchor);
  }
  if ((std::abs(anchor) + reach) / step > 1e15)
    refuse("{}: step={} is too fine; leave it out", name, step);
}

}  // namespace

void check_parameter(const Parameter& parameter) {
  const std::string name = "parameter " + excerpt(parameter.name);
  const auto unprintable = [](unsigned char c) { return c < 0x20; };
  if (trimmed(parameter.name).empty() || std::ranges::any_of(parameter.name, unprintable)) {
    refuse("a parameter needs a name without control characters, not '{}'",
           excerpt(parameter.name));
  }
  if (!parameter.choices.empty()) return check_choices(parameter, name);
  if (parameter.has_value) {
    parameter.log ? Range::size().check(name + " has a log scale, so its value", parameter.value)
                  : kAnySize.check(name + ": value", parameter.value);
  }
  const double reach =
      parameter.radius != 0 ? check_radius(parameter, name) : check_range(parameter, name);
  const double least = parameter.min.value_or(-HUGE_VAL);
  const double most = parameter.max.value_or(HUGE_VAL);
  if (!(least <= most)) refuse("{}: min={} must be below max={}", name, least, most);
  if (parameter.has_value && (parameter.value < least || parameter.value > most)) {
    refuse("{}: value={} must lie between min={} and max={}", name, parameter.value, least, most);
  }
  if (step_of(parameter) != 0) check_step(parameter, name, reach);
}

}  // namespace rotund
