#include "tuning/study_wording.hpp"

#include <fmt/core.h>
#include <array>

#include "tuning/space/space.hpp"

namespace rotund {

const char* name_of(Trend::Verdict verdict) {
  constexpr std::array kVerdicts{"unclear", "improved", "worsened"};
  return kVerdicts.at(static_cast<std::size_t>(verdict));
}

std::string study_counts(const Definition& definition, const StudyStatus& status) {
  return fmt::format("{} with {}: {} asked, {} told, {} pending, {} abandoned, {} expired.",
                     definition.maximizes() ? "Maximising" : "Minimising",
                     short_spec(definition.options.learner), counted(status.asked),
                     counted(status.told), counted(status.pending), counted(status.abandoned),
                     counted(status.expired));
}

TextTable study_table(const Definition& definition, const StudyStatus& status) {
  constexpr std::size_t kMostUnnamed = 200;
  const bool named = !definition.options.parameters.empty();
  TextTable table{{"parameter", "recommended"}};
  if (named) table[0].emplace_back("at the start");
  for (std::size_t i = 0; i < status.recommendation.size(); ++i) {
    if (!named && i == kMostUnnamed) {
      table.push_back({"...", "..."});
      break;
    }
    const auto shown = [&](double value) {
      return named && definition.options.parameters[i].step != 0 ? exact(value)
                                                                 : fmt::format("{:.6g}", value);
    };
    table.push_back({name_of(definition.options.parameters, i), shown(status.recommendation[i])});
    if (named) table.back().push_back(shown(definition.options.parameters[i].value));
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
  if (status.at_edge) {
    lines.emplace_back(
        "The recommendation presses against the region's edge. To look further, start a new study "
        "from it.");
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
