#include "tuning/study_wording.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "tuning/space/values.hpp"

namespace rotund {

namespace {

std::string listed(const std::vector<std::string>& names) { return excerpt(joined(names), 400); }

/// Tuning goes on after a verdict, which holds for the settings that were on trial.
bool has_moved_on(const StudyStatus& status) {
  const NamedValues tried = status.verdict.parameters();
  return !tried.empty() && !status.verdict.outdated && tried != status.parameters();
}

}  // namespace

std::string shown(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? fmt::format("{:.6g}", *real) : excerpt(text_of(value));
}

const char* name_of(Trend::Verdict verdict) {
  constexpr std::array kVerdicts{"unclear", "improved", "worsened"};
  return kVerdicts.at(static_cast<std::size_t>(verdict));
}

std::string study_learner(const StudyOptions& options, const std::string& spec) {
  return learner_wording(spec, options.parameters.empty() ? "triples" : "hybrid");
}

std::string study_counts(const Definition& definition, const StudyStatus& status) {
  const std::string failed =
      status.failed > 0 ? fmt::format(", {} failed", counted(status.failed)) : "";
  return fmt::format("{} with {}: {} asked, {} told, {} pending, {} abandoned, {} expired{}.",
                     definition.maximizes() ? "Maximising" : "Minimising",
                     study_learner(definition.options, status.learner), counted(status.asked),
                     counted(status.told), counted(status.pending), counted(status.abandoned),
                     counted(status.expired), failed);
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
  const auto by_name = [](const NamedValues& values) {
    std::unordered_map<std::string, std::string> cells;
    for (const auto& [name, value] : values) cells[name] = shown(value);
    return cells;
  };
  auto best = by_name(status.best_seen ? status.best_seen->parameters() : NamedValues());
  auto tried = by_name(status.verdict.parameters());
  const bool moved_on = has_moved_on(status);
  if (moved_on)
    table[0].emplace_back(status.verdict.state == Verdict::State::kBetter ? "confirmed"
                                                                          : "on trial");
  table[0].insert(table[0].end(), {"best seen", "today"});
  for (std::size_t i = 0; i < status.space->size(); ++i) {
    const Parameter& parameter = (*status.space)[i];
    const auto cell = [&](double setting) {
      return std::isnan(setting) ? "-" : shown(value_of(parameter, setting));
    };
    auto& row = table.emplace_back(std::vector{parameter.name, cell(status.recommendation[i])});
    if (moved_on) row.push_back(tried.emplace(parameter.name, "-").first->second);
    row.push_back(best.emplace(parameter.name, "-").first->second);
    row.push_back(parameter.has_value ? cell(parameter.value) : "-");
  }
  return table;
}

std::vector<std::string> study_verdicts(const StudyStatus& status) {
  std::vector<std::string> lines = safety_sentences(status);
  lines.insert(lines.begin(), verdict_sentence(status));
  if (status.verdict.state == Verdict::State::kBetter && has_moved_on(status))
    lines.emplace_back(
        "The proof is for the confirmed settings. The recommended ones are the latest guess.");
  if (!status.matter.empty())
    lines.push_back(fmt::format("Shown to matter: {}.", listed(status.matter)));
  if (!status.idle.empty())
    lines.push_back(fmt::format(
        "No evidence that these matter, so they stay as they are today: {}.", listed(status.idle)));
  if (const auto& best = status.best_seen) {
    lines.push_back(fmt::format("The best result seen{} is {:.9g}, from ask {}.",
                                status.guards.empty() ? "" : ", guards aside,", *best->loss,
                                best->id));
    if (status.expected_loss)
      lines.back() +=
          fmt::format(" At the recommendation, expect about {:.{}g}.", *status.expected_loss,
                      status.expected_loss == best->loss ? 9 : 4);
  }
  if (status.at_edge) {
    lines.emplace_back("The recommendation is at the region's edge.");
  } else if (status.reach) {
    lines.push_back(
        fmt::format("The recommendation is inside the region, {:.0f}% of the way to its edge.",
                    100 * *status.reach));
  }
  if (!status.at_bounds.empty())
    lines.push_back(fmt::format("At a hard bound: {}.", joined(status.at_bounds)));
  if (!status.widen.empty())
    lines.push_back(fmt::format(
        "The results still improve at the limit of {}. If it may go further, change the space.",
        listed(status.widen)));
  return lines;
}

}  // namespace rotund
