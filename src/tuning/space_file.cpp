#include <limits>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/settings.hpp"
#include "rotund/services/study.hpp"
#include "tuning/space/space.hpp"

namespace rotund {
namespace {

const Setting& required(const Setting& table, std::string_view key, std::string_view meaning) {
  const Setting* found = table.find(key);
  if (found == nullptr) refuse("{} needs {} = ... ({})", table.label(), key, meaning);
  return *found;
}

Parameter read_parameter(const Setting& table, bool listed) {
  if (table.type == Setting::Type::kTable && table.children.size() == 1 &&
      table.children[0].type == Setting::Type::kTable) {
    refuse("{}: put a name with a dot in quotes, as in [parameters.\"{}.{}\"]", table.place,
           excerpt(table.key), excerpt(table.children[0].key));
  }
  std::vector<std::string> keys{"value", "radius", "min", "max", "log", "step"};
  if (listed) keys.emplace_back("name");
  table.expect_keys(keys);
  Parameter parameter{
      .name = listed ? required(table, "name", "what to call it").text() : table.key,
      .value = required(table, "value", "today's value").number(),
      .radius = required(table, "radius", "how far it may move").number()};
  constexpr Range kBound{-std::numeric_limits<double>::infinity(),
                         std::numeric_limits<double>::infinity()};
  if (const Setting* least = table.find("min")) parameter.min = least->number(kBound);
  if (const Setting* most = table.find("max")) parameter.max = most->number(kBound);
  if (const Setting* log = table.find("log")) parameter.log = log->flag();
  if (const Setting* step = table.find("step")) parameter.step = step->count(1, 1'000'000'000'000);
  try {
    check_parameters({parameter});
  } catch (const Error& error) {
    refuse("{}: {}", table.place, error.what());
  }
  return parameter;
}

bool maximizes(const Setting& goal) {
  const std::string word = lowercase(trimmed(goal.text()));
  if (word == "maximize" || word == "maximise") return true;
  if (word == "minimize" || word == "minimise") return false;
  refuse("{}={} must be minimize or maximize", goal.label(), excerpt(word));
}

}  // namespace

StudyOptions read_space(const std::filesystem::path& path) {
  const Setting file = read_settings(path);
  file.expect_keys({"parameters", "goal", "set", "learner", "seed", "expire_after"});
  const Setting* parameters = file.find("parameters");
  if (parameters == nullptr || parameters->children.empty()) {
    refuse("{} has no parameters; add a [parameters.NAME] table with a value and a radius for each",
           path.string());
  }
  StudyOptions options;
  for (const Setting& table : parameters->children) {
    options.parameters.push_back(read_parameter(table, parameters->type == Setting::Type::kList));
  }
  if (const Setting* goal = file.find("goal")) options.maximize = maximizes(*goal);
  if (const Setting* set = file.find("set")) options.set = set->text();
  if (const Setting* learner = file.find("learner")) options.learner = learner->text();
  if (const Setting* seed = file.find("seed"))
    options.seed = parse_seed(seed->label(), seed->text());
  if (const Setting* seconds = file.find("expire_after"))
    options.expire_after = seconds->number(Range::above(0));
  return options;
}

}  // namespace rotund
