#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "io/files.hpp"
#include "page/text_table.hpp"
#include "robust/json.hpp"

namespace rotund::cli {
namespace {

void print_model(const LinearModel& model) {
  constexpr std::size_t kMostShown = 40;
  if (model.weights.size() > kMostShown)
    return print("Use --json or --model to get the weights.\n");
  TextTable table{{"feature", "weight"}};
  for (std::size_t j = 0; j < model.weights.size(); ++j) {
    const std::size_t number = j + static_cast<std::size_t>(model.first_index.value_or(1));
    table.push_back({model.features.empty() ? std::to_string(number) : excerpt(model.features[j]),
                     readable(model.weights[j])});
  }
  table.push_back({"(intercept)", readable(model.intercept)});
  print(aligned(table));
}

void print_summary(const FitSummary& summary, const FitOptions& options) {
  const LinearModel& model = summary.model;
  const auto rows = static_cast<double>(summary.row_weights.size());
  print(fmt::format("{} loss, {}, l2={}, on {} rows of {} features\n", model.loss,
                    options.ambiguity, options.l2, readable(rows),
                    readable(static_cast<double>(model.weights.size()))));
  if (summary.skipped_rows > 0) {
    print(fmt::format("Rows left out for a missing value, and not numbered: {}\n",
                      summary.skipped_rows));
  }
  if (!model.classes.empty()) {
    print(fmt::format("A score above 0 predicts '{}', and any other '{}'.\n",
                      excerpt(model.classes[1]), excerpt(model.classes[0])));
  }
  print(fmt::format(
      "The objective is {:.8g}, at most {:.2g} above the optimum ({}, {:.0f} passes).\n\n",
      summary.objective, summary.gap, summary.solver, summary.passes));
  print_model(model);
  std::vector<std::string> hardest;
  for (const std::size_t row : summary.hardest_rows(5)) {
    hardest.push_back(fmt::format("{} ({:.1f}x)", row + 1, rows * summary.row_weights[row]));
  }
  if (!hardest.empty())
    print(fmt::format("\nHardest rows, with their weights: {}\n", joined(hardest)));
}

}  // namespace

Job fit_command(Flags& flags) {
  struct Arguments {
    FitOptions fit;
    bool json = false;
    std::filesystem::path model, row_weights, curve;
  };
  const auto given = std::make_shared<Arguments>();
  FitOptions& options = given->fit;
  flags.text({"--loss", "logistic|hinge|squared",
              fmt::format("The loss of a row (default: {})", options.loss)},
             options.loss);
  flags.text(
      {"--ambiguity", "SPEC",
       fmt::format("The reweightings to withstand; see 'rotund list ambiguity' (default: {})",
                   options.ambiguity)},
      options.ambiguity);
  flags.number({"--l2", "LAMBDA",
                fmt::format("The penalty is LAMBDA |weights|^2 / 2 (default {})", options.l2)},
               options.l2);
  flags.text({"--intercept", "free|penalized|none", "How to treat the intercept (default: free)"},
             options.intercept);
  flags.flag("--standardize", "Penalise as if each feature had mean 0 and variance 1",
             options.standardize);
  flags.text({"--solver", "SPEC", "See 'rotund list solvers' (default: auto)"}, options.solver);
  flags.number({"--tolerance", "GAP", "The gap to reach (default: a millionth of the objective)"},
               options.tolerance);
  flags.seed(options.seed);
  flags.threads(options.threads);
  flags.flag("--json", "Print JSON", given->json);
  flags.text({"--model", "FILE.json", "Write the model, for 'rotund predict'"}, given->model);
  flags.text({"--row-weights", "FILE.csv", "Write the worst-case weight of each row"},
             given->row_weights);
  flags.text({"--curve", "FILE.csv", "Write the objective over time"}, given->curve);
  flags.data(options.data, "A table's column to predict, by name or by position from 1");
  return [given] {
    check_outputs({given->model, given->row_weights, given->curve}, {given->fit.data.path});
    given->fit.progress = progress_meter();
    const FitSummary summary = fit(given->fit);
    // The files come first, so that a closed pipe cannot cost the model.
    if (!given->model.empty()) write_model(summary.model, given->model);
    if (!given->row_weights.empty()) write_row_weights(summary, given->row_weights);
    if (!given->curve.empty()) write_curve(summary, given->curve);
    given->json ? print_lines({to_json(summary)}) : print_summary(summary, given->fit);
    for (const std::string& warning : summary.warnings) warn(warning);
  };
}

}  // namespace rotund::cli
