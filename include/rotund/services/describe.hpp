#pragma once

#include "rotund/catalog/set_choice.hpp"

namespace rotund {

struct DescribeOptions {
  SetChoice set;
  std::int64_t rounds = 100'000;
  /// The polar norm of the mean loss vector, as a share of the largest that a round may have.
  /// Doing nothing costs this much a round.
  double signal = 1;
};

/// What the theory says of `bmd` on a set, for losses of polar norm at most 1.
struct Description {
  std::string set;
  std::size_t dimension = 0;
  std::int64_t rounds = 0;
  double signal = 0;
  /// Of the set before any shift or stretch, which change nothing for `bmd`'s steps.
  SetConstants constants;
  /// The learners that accept the set.
  std::vector<std::string> learners;
  std::optional<double> eta, gamma, bound, sharper_bound;
  std::vector<std::string> bound_unmet;
  /// The horizon from which each bound is below the regret of doing nothing, if under 1e15.
  std::optional<std::int64_t> break_even_rounds, sharper_break_even_rounds;
};

Description describe(const DescribeOptions& options);

}  // namespace rotund
