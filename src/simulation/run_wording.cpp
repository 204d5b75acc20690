#include "simulation/run_wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/spec.hpp"
#include "core/text.hpp"

namespace rotund {

std::vector<std::string> learner_labels(const RunSummary& summary) {
  std::vector<std::string> labels;
  for (const LearnerResult& result : summary.learners) {
    const std::string kind = Spec(result.learner).kind();
    const auto namesakes = std::ranges::count_if(summary.learners, [&](const LearnerResult& other) {
      return Spec(other.learner).kind() == kind;
    });
    labels.push_back(namesakes > 1 ? short_spec(result.learner) : kind);
  }
  return labels;
}

std::vector<std::string> run_setting(const RunSummary& summary) {
  std::vector<std::string> lines{fmt::format(
      "{} against {}: n = {}, rounds = {}, replicates = {}.", summary.set, summary.losses,
      counted(summary.dimension), counted(summary.rounds), counted(summary.replicates))};
  if (summary.table_rows > 0) {
    const std::string skipped =
        fmt::format(", after skipping {} with a missing value", counted(summary.skipped_rows));
    lines.push_back(fmt::format("The table has {} rows{}.", counted(summary.table_rows),
                                summary.skipped_rows > 0 ? skipped : ""));
  }
  if (summary.table_rows > 0 || summary.loss_scale != 1) {
    lines.push_back(
        fmt::format("Learners see the losses divided by {:.6g}, their largest polar norm; results "
                    "are in the original units.",
                    summary.loss_scale));
  }
  lines.push_back(fmt::format("The best fixed action has a total loss of {}.",
                              readable(summary.best_fixed_loss)));
  return lines;
}

TextTable run_table(const RunSummary& summary) {
  TextTable table{{"learner", "regret", "stderr", "p95", "dynamic", "bound", "sharper bound"}};
  const std::vector<std::string> labels = learner_labels(summary);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    const LearnerResult& result = summary.learners[k];
    table.push_back({labels[k], readable(result.regret.mean), or_dash(result.regret.standard_error),
                     readable(result.regret.p95), readable(result.dynamic_regret.mean),
                     or_dash(result.bound), or_dash(result.sharper_bound)});
  }
  table.push_back({"doing nothing", readable(summary.do_nothing_regret()), "", "", "", "", ""});
  return table;
}

std::vector<std::string> run_notes(const RunSummary& summary) {
  std::vector<std::string> notes;
  for (const LearnerResult& result : summary.learners) {
    std::vector<std::string> facts;
    if (!result.bound) facts.push_back("no bound, as " + joined(result.bound_unmet, ", and "));
    if (result.bound > summary.do_nothing_regret())
      facts.emplace_back("at this horizon the bound is worse than doing nothing");
    const double measured = result.measured_rounds / static_cast<double>(summary.rounds);
    if (measured < 1)
      facts.push_back(fmt::format("{:.3g}% of the rounds needed measuring", 100 * measured));
    if (result.gaining_share)
      facts.push_back(
          fmt::format("the mean action gains on {:.1f}% of the rows", 100 * *result.gaining_share));
    const std::string spec = short_spec(result.learner);
    notes.push_back(facts.empty() ? spec : fmt::format("{}: {}.", spec, joined(facts, "; ")));
  }
  return notes;
}

}  // namespace rotund
