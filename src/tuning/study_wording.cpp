#include "tuning/study_wording.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "tuning/space/values.hpp"

namespace rotund {

namespace {

std::string shown(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? fmt::format("{:.6g}", *real) : excerpt(text_of(value));
}

}  // namespace

const char* name_of(Trend::Verdict verdict) {
  constexpr std::array kVerdicts{"unclear", "improved", "worsened"};
  return kVerdicts.at(static_cast<std::size_t>(verdict));
}

std::string study_counts(const Definition& definition, const StudyStatus& status) {
  const std::string failed =
      status.failed > 0 ? fmt::format(", {} failed", counted(status.failed)) : "";
  return fmt::format("{} with {}: {} asked, {} told, {} pending, {} abandoned, {} expired{}.",
                     definition.maximizes() ? "Maximising" : "Minimising",
                     short_spec(status.learner), counted(status.asked), counted(status.told),
                     counted(status.pending), counted(status.abandoned), counted(status.expired),
                     failed);
}

TextTable study_table(const StudyStatus& status) {
  constexpr std::size_t kMostUnnamed = 200;
  TextTable table{{"parameter", "recommended"}};
  if (!status.space) {
    for (std::size_t i = 0; i < std::min(status.recommendation.size(), kMostUnnamed); ++i)
      table.push_back({name_of({}, i), shown(status.recommendation[i])});
    if (status.recommendation.size() > kMostUnnamed) table.push_back({"...", "..."});
    return table;
  }
  table[0].insert(table[0].end(), {"best seen", "at the start"});
  std::unordered_map<std::string, std::string> best;
  for (const auto& [name, value] :
       status.best_seen ? status.best_seen->parameters() : NamedValues())
    best[name] = shown(value);
  for (std::size_t i = 0; i < status.space->size(); ++i) {
    const Parameter& parameter = (*status.space)[i];
    const auto cell = [&](double setting) {
      return std::isnan(setting) ? "-" : shown(value_of(parameter, setting));
    };
    table.push_back({parameter.name, cell(status.recommendation[i]),
                     best.emplace(parameter.name, "-").first->second,
                     parameter.has_value ? cell(parameter.value) : "-"});
  }
  return table;
}

std::vector<std::string> study_verdicts(const StudyStatus& status) {
  std::vector<std::string> lines{
      "There are too few results to say whether the metric has improved."};
  if (const auto& trend = status.trend) {
    const char* verdict = "has not moved";
    if (trend->verdict == Trend::Verdict::kImproved) verdict = "has improved";
    if (trend->verdict == Trend::Verdict::kWorsened) verdict = "has worsened";
    lines[0] = fmt::format(
        "The metric {} beyond its noise: from {:.6g} (first {} results) to {:.6g} (last {}), with "
        "a standard error of {:.2g}.",
        verdict, trend->early_mean, counted(trend->early_count), trend->recent_mean,
        counted(trend->recent_count), trend->standard_error);
  }
  if (const auto& best = status.best_seen) {
    lines.push_back(
        fmt::format("The best result seen is {:.9g}, from ask {}.", *best->loss, best->id));
    if (status.expected_loss)
      lines.back() +=
          fmt::format(" At the recommendation, expect about {:.{}g}.", *status.expected_loss,
                      status.expected_loss == best->loss ? 9 : 4);
  }
  if (status.at_edge) {
    lines.emplace_back(
        "The recommendation presses against the region's edge. To look further, change the "
        "space.");
  } else if (status.reach) {
    lines.push_back(
        fmt::format("The recommendation is inside the region, {:.0f}% of the way to its edge.",
                    100 * *status.reach));
  }
  if (!status.at_bounds.empty())
    lines.push_back(fmt::format("At a hard bound: {}.", joined(status.at_bounds)));
  return lines;
}

}  // namespace rotund
