#pragma once

#include "simulation/replicate.hpp"

namespace rotund {

/// The rounds at which regret is recorded: evenly spaced on a linear and on a logarithmic axis.
std::vector<std::int64_t> checkpoints(std::int64_t rounds);

/// Refuses an observation that the learner cannot take, or that would not fit in memory.
void check_match(const Match& match);

struct Simulation {
  LearnerResult result;
  /// Means over the replicates: the loss of the best fixed action...
  double best_fixed_loss = 0;
  /// ...and the regret of playing the centre, at each checkpoint.
  Vector idle_regret;
};

struct Effort {
  std::int64_t replicates = 1;
  int threads = 0;
  /// Of the watched job.
  double share = 1;
};

Simulation simulate(const Match& match, const Effort& effort, Watch& watch);

}  // namespace rotund
