#include "tuning/json.hpp"

#include <fmt/format.h>

#include "io/json.hpp"
#include "tuning/options.hpp"
#include "tuning/study_wording.hpp"

namespace rotund {
namespace {

Json json_of(const NamedValues& values) {
  Json::object_t named;
  named.reserve(values.size());
  // The names are distinct, so the search that insertion makes is skipped.
  for (const auto& entry : values)
    std::visit([&](const auto& value) { named.emplace_back(entry.first, value); }, entry.second);
  return named;
}

Json json_of(const Gain& gain) {
  return {{"gain", gain.gain},
          {"low", gain.low},
          {"high", gain.high},
          {"results", gain.results},
          {"today", or_null(gain.today)},
          {"outlier", or_null(gain.outlier)}};
}

Json json_of(const Verdict& verdict) {
  Json json{{"state", name_of(verdict.state)},
            {"action", verdict.action},
            {"parameters", json_of(verdict.parameters())}};
  json.update(json_of(static_cast<const Gain&>(verdict)));
  json["broken_guards"] = verdict.broken_guards;
  json["missing"] = verdict.missing;
  json["missing_today"] = verdict.missing_today;
  json["guards"] = Json::object();
  for (const auto& [name, mean] : verdict.guards) json["guards"][name] = mean;
  json["outdated"] = verdict.outdated;
  return json;
}

Json json_of(const std::vector<GuardStatus>& guards) {
  Json json = Json::object();
  for (const GuardStatus& guard : guards) {
    json[guard.name] = {{"min", or_null(guard.min)},
                        {"max", or_null(guard.max)},
                        {"mean", or_null(guard.mean)},
                        {"today", or_null(guard.today)},
                        {"broken_today", guard.broken_today}};
  }
  return json;
}

}  // namespace

std::string to_json(const Ask& ask) {
  Json json;
  json["id"] = ask.id;
  json["action"] = ask.action;
  json["explore"] = ask.explore;
  json["control"] = ask.control;
  if (ask.space) json["parameters"] = json_of(ask.parameters());
  return line_of(json);
}

std::string to_json(const StudyStatus& status) {
  Json json{{"asked", status.asked},     {"told", status.told},
            {"pending", status.pending}, {"abandoned", status.abandoned},
            {"expired", status.expired}, {"failed", status.failed},
            {"learner", status.learner}, {"recommendation", status.recommendation}};
  if (status.space) json["parameters"] = json_of(status.parameters());
  json["expected_loss"] = or_null(status.expected_loss);
  json["best_seen"] = nullptr;
  if (const auto& best = status.best_seen) {
    // In memory a bare set keeps none, and a status must not depend on the store.
    json["best_seen"] = {{"id", best->id},
                         {"action", best->space ? best->action : Vector()},
                         {"parameters", json_of(best->parameters())},
                         {"loss", *best->loss}};
  }
  json["reach"] = or_null(status.reach);
  json["at_edge"] = status.at_edge;
  json["at_bounds"] = status.at_bounds;
  json["trend"] = nullptr;
  if (const auto& trend = status.trend) {
    json["trend"] = {{"verdict", name_of(trend->verdict)}, {"early_count", trend->early_count},
                     {"early_mean", trend->early_mean},    {"recent_count", trend->recent_count},
                     {"recent_mean", trend->recent_mean},  {"stderr", trend->standard_error}};
  }
  json["so_far"] = status.so_far ? json_of(*status.so_far) : Json();
  json["verdict"] = json_of(status.verdict);
  json["tuned_share"] = status.tuned_share;
  json["guards"] = json_of(status.guards);
  json["matter"] = status.matter;
  json["idle"] = status.idle;
  json["widen"] = status.widen;
  json["new_workers"] = status.new_workers;
  json["paused"] = status.paused;
  return line_of(json);
}

std::string to_json(const Claimed& claimed) {
  return fmt::format(R"({{"ask":{},"told":{},"paused":{},"guards":{}}})",
                     claimed.ask ? to_json(*claimed.ask) : "null", claimed.told, claimed.paused,
                     line_of(claimed.guards));
}

std::string to_json(const std::vector<Definition>& definitions) {
  Json editions = Json::array();
  for (const Definition& each : definitions) {
    editions.push_back({{"first_id", each.first_id},
                        {"dimension", each.dimension},
                        {"space", json_of(write_options(each.options))}});
  }
  return line_of({{"editions", editions}});
}

std::string to_json(const Error& error) {
  return line_of({{"error", error.what()}, {"code", name_of(error.code())}});
}

}  // namespace rotund
