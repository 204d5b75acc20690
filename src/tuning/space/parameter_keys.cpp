#include "tuning/space/parameter_keys.hpp"

#include <limits>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/space/space.hpp"

namespace rotund {
namespace {

const Setting& required(const Setting& table, std::string_view key, std::string_view meaning) {
  const Setting* found = table.find(key);
  if (found == nullptr) refuse("{} needs {} = ... ({})", table.label(), key, meaning);
  return *found;
}

Parameter read_parameter(Setting table, bool listed) {
  if (table.type == Setting::Type::kTable && table.children.size() == 1 &&
      table.children[0].type == Setting::Type::kTable) {
    refuse("{}: put a name with a dot in quotes, as in [parameters.\"{}.{}\"]", table.place,
           excerpt(table.key), excerpt(table.children[0].key));
  }
  std::vector<std::string> keys{"value", "radius", "min", "max", "log", "step"};
  if (listed) keys.emplace_back("name");
  table.expect_keys(keys);
  Parameter parameter{.name =
                          listed ? required(table, "name", "what to call it").text() : table.key};
  if (table.place.empty()) {  // no file's line tells the user which one is meant
    for (Setting& key : table.children) key.place = "parameter " + excerpt(parameter.name);
  }
  parameter.value = required(table, "value", "today's value").number();
  parameter.radius = required(table, "radius", "how far it may move").number();
  constexpr Range kBound{-std::numeric_limits<double>::infinity(),
                         std::numeric_limits<double>::infinity()};
  if (const Setting* least = table.find("min")) parameter.min = least->number(kBound);
  if (const Setting* most = table.find("max")) parameter.max = most->number(kBound);
  if (const Setting* log = table.find("log")) parameter.log = log->flag();
  if (const Setting* step = table.find("step")) parameter.step = step->count(1, limits::kRounds);
  try {
    check_parameters({parameter});
  } catch (const Error& error) {
    if (table.place.empty()) throw;
    refuse_within(table.place, error);
  }
  return parameter;
}

}  // namespace

std::vector<Parameter> read_parameters(const Setting& given) {
  std::vector<Parameter> parameters;
  parameters.reserve(given.children.size());
  for (const Setting& table : given.children)
    parameters.push_back(read_parameter(table, given.type == Setting::Type::kList));
  return parameters;
}

Setting write_parameters(const std::vector<Parameter>& parameters) {
  // Adding 0 makes -0 into 0, so that equal parameters are written alike.
  const auto real = [](double number) { return Setting::of_real(number + 0.0); };
  Setting list{.type = Setting::Type::kList};
  for (const Parameter& parameter : parameters) {
    Setting& table = list.add("", {.type = Setting::Type::kTable});
    table.add("name", Setting::of_text(parameter.name));
    table.add("value", real(parameter.value));
    table.add("radius", real(parameter.radius));
    if (parameter.min) table.add("min", real(*parameter.min));
    if (parameter.max) table.add("max", real(*parameter.max));
    if (parameter.log) table.add("log", Setting::of_flag(true));
    if (parameter.step != 0) table.add("step", Setting::of_whole(parameter.step));
  }
  return list;
}

}  // namespace rotund
