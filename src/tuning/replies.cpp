#include "tuning/replies.hpp"

#include <algorithm>
#include <limits>

#include "tuning/options.hpp"
#include "tuning/study_wording.hpp"

namespace rotund {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

template <class T = double>
std::optional<T> maybe(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

Vector action_of(const Json& list) {
  Vector action;
  for (const Json& number : list) action.push_back(maybe(number).value_or(std::nan("")));
  return action;
}

template <class Enum>
std::optional<Enum> named(const Json& name, Enum last) {
  for (int k = 0; k <= static_cast<int>(last); ++k) {
    if (name == name_of(static_cast<Enum>(k))) return static_cast<Enum>(k);
  }
  return std::nullopt;
}

Gain read_gain(const Json& json) {
  return {maybe(json.at("gain")).value_or(std::nan("")),
          maybe(json.at("low")).value_or(-kUnbounded),
          maybe(json.at("high")).value_or(kUnbounded),
          json.at("results"),
          maybe(json.at("today")),
          maybe<std::int64_t>(json.at("outlier"))};
}

Verdict read_verdict(const Json& json, const SpaceFinder& find) {
  Verdict verdict{
      read_gain(json),
      named(json.at("state"), Verdict::State::kUnclear).value_or(Verdict::State::kUnclear),
      action_of(json.at("action"))};
  verdict.space = find(json, verdict.action);
  json.at("broken_guards").get_to(verdict.broken_guards);
  verdict.outdated = json.at("outdated");
  verdict.missing = json.at("missing");
  verdict.missing_today = json.at("missing_today");
  for (const auto& [name, mean] : json.at("guards").items())
    verdict.guards.emplace_back(name, mean);
  return verdict;
}

Trend read_trend(const Json& json) {
  const auto real = [&](const char* key) { return maybe(json.at(key)).value_or(std::nan("")); };
  return {named(json.at("verdict"), Trend::Verdict::kWorsened).value_or(Trend::Verdict::kUnclear),
          json.at("early_count"),
          json.at("recent_count"),
          real("early_mean"),
          real("recent_mean"),
          real("stderr")};
}

}  // namespace

bool explains(const SharedParameters& space, const Json& holder, ConstSpan action) {
  if (!space || space->size() != action.size()) return false;
  for (std::size_t i = 0; i < action.size(); ++i) {
    const std::size_t choices = (*space)[i].choices.size();
    if (choices > 0 && action[i] >= static_cast<double>(choices)) return false;
  }
  const auto& given = holder.at("parameters").get_ref<const Json::object_t&>();
  return std::ranges::equal(
      named_values(space, action), given, [](const auto& own, const auto& theirs) {
        const Json value = std::visit([](const auto& each) { return Json(each); }, own.second);
        return own.first == theirs.first && value == theirs.second &&
               value.is_number_float() == theirs.second.is_number_float();
      });
}

Ask read_ask(const Json& json, const SpaceFinder& find) {
  Ask ask{.id = json.at("id"),
          .action = action_of(json.at("action")),
          .explore = json.at("explore"),
          .control = json.at("control")};
  ask.space = find(json, ask.action);
  return ask;
}

StudyStatus read_status(const Json& json, const SpaceFinder& find) {
  StudyStatus status{.asked = json.at("asked"),
                     .told = json.at("told"),
                     .pending = json.at("pending"),
                     .abandoned = json.at("abandoned"),
                     .expired = json.at("expired"),
                     .recommendation = action_of(json.at("recommendation")),
                     .reach = maybe(json.at("reach")),
                     .at_edge = json.at("at_edge"),
                     .at_bounds = json.at("at_bounds"),
                     .failed = json.at("failed"),
                     .expected_loss = maybe(json.at("expected_loss")),
                     .learner = json.at("learner"),
                     .verdict = read_verdict(json.at("verdict"), find),
                     .tuned_share = json.at("tuned_share"),
                     .matter = json.at("matter"),
                     .idle = json.at("idle"),
                     .widen = json.at("widen"),
                     .new_workers = json.at("new_workers"),
                     .paused = json.at("paused")};
  status.space = find(json, status.recommendation);
  if (const Json& trend = json.at("trend"); !trend.is_null()) status.trend = read_trend(trend);
  if (const Json& gain = json.at("so_far"); !gain.is_null()) status.so_far = read_gain(gain);
  if (const Json& best = json.at("best_seen"); !best.is_null()) {
    const Vector action = action_of(best.at("action"));
    status.best_seen = {.id = best.at("id"),
                        .fate = Fate::kTold,
                        .loss = maybe(best.at("loss")),
                        .action = action,
                        .space = find(best, action)};
  }
  for (const auto& [name, guard] : json.at("guards").items()) {
    status.guards.push_back({{name, maybe(guard.at("min")), maybe(guard.at("max"))},
                             maybe(guard.at("mean")),
                             maybe(guard.at("today")),
                             guard.at("broken_today")});
  }
  return status;
}

std::vector<Definition> read_definitions(const Json& json) {
  std::vector<Definition> all;
  for (const Json& edition : json.at("editions")) {
    all.push_back({{}, edition.at("dimension"), edition.at("first_id")});
    read_options(setting_of(edition.at("space"), "space"), all.back().options);
  }
  Archive::require(!all.empty());
  return all;
}

std::optional<Error> read_error(const Json& json) {
  if (!json.contains("code") || !json.contains("error") || !json.at("error").is_string())
    return std::nullopt;
  return Error(named(json.at("code"), ErrorCode::kUnauthorized).value_or(ErrorCode::kInvalid),
               json.at("error").get<std::string>());
}

}  // namespace rotund
