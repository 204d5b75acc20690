#include "tuning/json.hpp"

#include "io/json.hpp"
#include "tuning/space/space.hpp"
#include "tuning/study_wording.hpp"

namespace rotund {
namespace {

/// Settings by name, with whole numbers where a parameter has a step.
void add_named(Json& json, const std::vector<double>& settings, const Study& study) {
  const std::vector<Parameter>& parameters = study.options().parameters;
  if (parameters.empty()) return;
  Json::object_t named;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    // The names are distinct, so the search that insertion makes is skipped.
    std::visit([&](const auto& value) { named.emplace_back(parameters[i].name, value); },
               value_of(parameters[i], settings[i]));
  }
  json["parameters"] = std::move(named);
}

}  // namespace

std::string to_json(const Ask& ask, const Study& study) {
  Json json;
  json["id"] = ask.id;
  json["action"] = ask.action;
  json["explore"] = ask.explore;
  add_named(json, ask.action, study);
  return line_of(json);
}

std::string to_json(const StudyStatus& status, const Study& study) {
  Json json{{"asked", status.asked},
            {"told", status.told},
            {"pending", status.pending},
            {"abandoned", status.abandoned},
            {"expired", status.expired},
            {"learner", study.options().learner},
            {"recommendation", status.recommendation}};
  add_named(json, status.recommendation, study);
  json["reach"] = or_null(status.reach);
  json["at_edge"] = status.at_edge;
  json["at_bounds"] = status.at_bounds;
  json["trend"] = nullptr;
  if (const auto& trend = status.trend) {
    json["trend"] = {{"verdict", name_of(trend->verdict)}, {"early_count", trend->early_count},
                     {"early_mean", trend->early_mean},    {"recent_count", trend->recent_count},
                     {"recent_mean", trend->recent_mean},  {"stderr", trend->standard_error}};
  }
  return line_of(json);
}

std::string to_json(const Error& error) {
  return line_of({{"error", error.what()}, {"code", name_of(error.code())}});
}

}  // namespace rotund
