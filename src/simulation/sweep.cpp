#include "rotund/services/sweep.hpp"

#include "io/files.hpp"
#include "simulation/sweep_cells.hpp"
#include "simulation/sweep_report.hpp"

namespace rotund {

SweepSummary sweep(const SweepOptions& options) {
  check_output(options.out, options.file);
  SweepSummary summary;
  run_watched(options.progress, [&](Watch& watch) {
    const SweepGrid grid = read_grid(read_settings(options.file), options.file.parent_path());
    SweepLog log(grid, options.out);
    run_cells(grid, log, log.pending(options.shard, options.shards), options.threads, watch);
    summary = log.finish();
  });
  return summary;
}

void write_report(const SweepSummary& summary, const std::filesystem::path& path) {
  write_file(path, sweep_html(summary));
}

}  // namespace rotund
