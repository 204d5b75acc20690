#pragma once

#include "rotund/services/run.hpp"
#include "simulation/simulate.hpp"

namespace rotund {

/// A run whose options have all been checked, and whose table is read.
class PreparedRun {
 public:
  /// `dimension` fills in an n that the set's spec leaves out.
  explicit PreparedRun(const RunOptions& options,
                       std::optional<std::size_t> dimension = std::nullopt);

  /// `share` is this run's part of the watched job.
  RunSummary play(Watch& watch, double share) const;

 private:
  RunSummary facts_;
  std::vector<Match> matches_;
  int threads_;
  std::optional<Table> table_;
  bool maximize_;
};

}  // namespace rotund
