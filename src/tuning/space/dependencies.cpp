#include "tuning/space/dependencies.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/space/axis.hpp"
#include "tuning/space/values.hpp"

namespace rotund {
namespace {

Vector settings_named(const Condition& condition, const Parameter& parent,
                      const std::string& name) {
  const Axis axis(parent, 1e6);
  if (axis.kind() == Axis::Kind::kReal)
    refuse("{} depends on {}, which must then have choices or a step", name, excerpt(parent.name));
  if (condition.values.empty()) refuse("{} lists no values of {}", name, excerpt(parent.name));
  Vector settings;
  for (const Value& value : condition.values) {
    std::optional<double> setting = setting_of(parent, value);
    if (setting) setting = axis.admitted(*setting);
    if (!setting)
      refuse("{} waits for {} to be '{}', which it cannot be", name, excerpt(parent.name),
             excerpt(text_of(value)));
    settings.push_back(*setting);
  }
  return settings;
}

}  // namespace

Dependencies::Dependencies(const std::vector<Parameter>& parameters) {
  for (std::size_t child = 0; child < parameters.size(); ++child) {
    for (const Condition& condition : parameters[child].when) {
      const std::string name = "parameter " + excerpt(parameters[child].name);
      const auto parent = std::ranges::find(parameters, condition.name, &Parameter::name);
      if (parent == parameters.end())
        refuse("{} depends on '{}', which is no parameter", name, excerpt(condition.name));
      rules_.push_back({child, static_cast<std::size_t>(parent - parameters.begin()),
                        settings_named(condition, *parent, name)});
    }
  }
  std::vector<int> depths(parameters.size());
  for (bool deepened = true; std::exchange(deepened, false);) {
    for (const Rule& rule : rules_) {
      if (depths[rule.child] > depths[rule.parent]) continue;
      deepened = true;
      depths[rule.child] = depths[rule.parent] + 1;
      if (depths[rule.child] <= limits::kNesting) continue;
      refuse("the conditions of parameter {} go round in a circle, or deeper than {} levels",
             excerpt(parameters[rule.child].name), limits::kNesting);
    }
  }
  std::ranges::sort(rules_, {}, [&](const Rule& rule) { return depths[rule.child]; });
}

void Dependencies::apply(Span settings) const {
  for (const Rule& rule : rules_) {
    if (std::ranges::find(rule.settings, settings[rule.parent]) == rule.settings.end())
      settings[rule.child] = std::nan("");
  }
}

}  // namespace rotund
