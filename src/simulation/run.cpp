#include "rotund/services/run.hpp"

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/table_builder.hpp"
#include "learners/learner_kinds.hpp"
#include "sets/set_kinds.hpp"
#include "simulation/losses/loss_kinds.hpp"
#include "simulation/losses/tables.hpp"
#include "simulation/prepared_run.hpp"
#include "simulation/run_report.hpp"

namespace rotund {
namespace {

constexpr std::int64_t kGeneratorRounds = 100'000;

std::optional<Table> table_of(const RunOptions& options) {
  if (options.table) {
    check_table(*options.table, "the table of losses");
    return options.table;
  }
  if (options.losses.empty())
    refuse("no losses were given; name a table, or a generator such as fixed:norm=0.3");
  std::error_code ignored;
  if (std::filesystem::is_regular_file(options.losses, ignored) ||
      !spelt_as_generator(options.losses)) {
    return read_table(options.losses, options.reading);
  }
  const TableOptions& reading = options.reading;
  if (options.maximize || options.resample || reading.skip_missing || reading.header ||
      reading.skip_lines > 0 ||
      !(reading.columns + reading.delimiter + reading.decimal + reading.thousands).empty()) {
    refuse(
        "maximize, resample, columns and the other options for reading are for tables, but there "
        "is no file '{}'",
        excerpt(options.losses));
  }
  return std::nullopt;
}

double gaining_share(const Table& table, bool maximize, ConstSpan action) {
  double gains = 0;
  for (std::size_t i = 0; i < table.rows; ++i) {
    const double value = dot(table.row(i), action);
    if (maximize ? value > 0 : value < 0) ++gains;
  }
  return gains / static_cast<double>(table.rows);
}

}  // namespace

PreparedRun::PreparedRun(const RunOptions& options, std::optional<std::size_t> dimension)
    : threads_(usable_threads(options.threads)), maximize_(options.maximize) {
  check_count("replicates", options.replicates, 1, limits::kReplicates);
  check_count("rounds", options.rounds.value_or(1), 1, limits::kRounds);
  const std::optional<Table>& table = table_ = table_of(options);
  const BuiltSet set = table ? build_set(options.set, table->columns)
                             : build_set(options.set, dimension, "the sweep's n");
  const std::int64_t rounds =
      options.rounds.value_or(table ? static_cast<std::int64_t>(table->rows) : kGeneratorRounds);
  const LossesPtr losses =
      table ? table_losses(*set.geometry, *table, {options.maximize, options.resample})
            : build_generator(options.losses, set.geometry, rounds, options.seed);
  facts_ = {.set = set.label,
            .losses = options.losses.empty() ? "table" : options.losses,
            .dimension = set.geometry->dimension(),
            .rounds = rounds,
            .replicates = options.replicates,
            .seed = options.seed,
            .columns = table ? table->names : std::vector<std::string>(),
            .table_rows = table ? table->rows : 0,
            .skipped_rows = table ? table->skipped_rows : 0,
            .loss_scale = losses->traits().unit,
            .checkpoints = checkpoints(rounds)};
  const std::vector<std::string> pair{"bmd", "auto"};
  for (const std::string& learner : options.learners.empty() ? pair : options.learners) {
    matches_.push_back({set.geometry, losses, plan_learner(learner, set.geometry, rounds),
                        options.observation, rounds, options.seed});
    check_match(matches_.back());
  }
}

RunSummary PreparedRun::play(Watch& watch, double share) const {
  RunSummary summary = facts_;
  const Effort effort{facts_.replicates, threads_, share / static_cast<double>(matches_.size())};
  for (const Match& match : matches_) {
    Simulation simulation = simulate(match, effort, watch);
    if (table_)
      simulation.result.gaining_share =
          gaining_share(*table_, maximize_, simulation.result.mean_action);
    summary.learners.push_back(std::move(simulation.result));
    if (&match != matches_.data()) continue;
    summary.best_fixed_loss = simulation.best_fixed_loss;
    summary.do_nothing_curve = std::move(simulation.idle_regret);
  }
  return summary;
}

RunSummary run(const RunOptions& options) {
  RunSummary summary;
  run_watched(options.progress,
              [&](Watch& watch) { summary = PreparedRun(options).play(watch, 1); });
  return summary;
}

void write_curve(const RunSummary& summary, const std::filesystem::path& path) {
  write_file(path, curve_csv(summary));
}

void write_report(const RunSummary& summary, const std::filesystem::path& path) {
  write_file(path, run_html(summary));
}

}  // namespace rotund
