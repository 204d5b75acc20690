#pragma once

#include <mutex>

#include "rotund/simulation/sweep_results.hpp"
#include "simulation/sweep_grid.hpp"

namespace rotund {

std::string sweep_line(const Cell& cell, const RunSummary& summary);

/// A sweep's finished cells, kept in its CSV file, which shards on one file system may share.
class SweepLog {
 public:
  /// Takes over what `path` holds; with an empty path, nothing is kept. `grid` must outlive it.
  SweepLog(const SweepGrid& grid, std::filesystem::path path);

  /// The shard's cells that are still to do, as indices into the grid. All have been checked.
  std::vector<std::size_t> pending(std::size_t shard, std::size_t shards) const;
  /// It is on disk when this returns. Threads may call it at once.
  void record(const std::string& line);
  /// Puts the file's rows in the order of the grid.
  SweepSummary finish();
  /// The header and the finished rows, in that order.
  std::string csv() const;

 private:
  bool is_torn(std::string_view line) const;
  void synchronise();

  const SweepGrid& grid_;
  std::filesystem::path path_;
  /// By key: each cell's line, or an empty one.
  std::map<std::string, std::string, std::less<>> lines_;
  std::mutex mutex_;
};

}  // namespace rotund
