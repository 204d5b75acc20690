#include "rotund/services/describe.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "learners/bmd.hpp"
#include "learners/learner_kinds.hpp"
#include "sets/set_kinds.hpp"

namespace rotund {
namespace {

Bounds bounds_at(const GeometryPtr& set, std::int64_t rounds) {
  return plan_learner("bmd", set, rounds).bounds({.rounds = rounds});
}

std::optional<std::int64_t> break_even(const GeometryPtr& set, double signal,
                                       std::optional<double> Bounds::* which) {
  const auto wins = [&](std::int64_t rounds) {
    const std::optional<double> bound = bounds_at(set, rounds).*which;
    return bound && *bound < signal * static_cast<double>(rounds);
  };
  std::int64_t losing = 1;
  std::int64_t winning = limits::kRounds;
  if (!wins(winning)) return std::nullopt;
  while (winning - losing > 1) {
    const std::int64_t middle = losing + (winning - losing) / 2;
    (wins(middle) ? winning : losing) = middle;
  }
  return winning;
}

}  // namespace

Description describe(const DescribeOptions& options) {
  check_count("rounds", options.rounds, 1, limits::kRounds);
  Range{0, 1, true}.check("signal", options.signal);
  const BuiltSet built = build_set(options.set);
  const GeometryPtr& set = built.geometry;
  const std::optional<Frame> placement = set->placement();
  Description description{.set = built.label,
                          .dimension = set->dimension(),
                          .rounds = options.rounds,
                          .signal = options.signal,
                          .constants = (placement ? placement->base : set)->constants(),
                          .learners = learners_for(set)};
  if (std::ranges::find(description.learners, "bmd") == description.learners.end()) {
    description.bound_unmet = {"bmd needs a curved set with a probe radius"};
    return description;
  }
  const BmdSteps steps =
      theorem_steps(set->dimension(), description.constants.q, static_cast<double>(options.rounds));
  Bounds bounds = bounds_at(set, options.rounds);
  description.eta = steps.eta;
  description.gamma = steps.gamma;
  description.bound = bounds.published;
  description.sharper_bound = bounds.sharper;
  description.bound_unmet = std::move(bounds.unmet);
  description.break_even_rounds = break_even(set, options.signal, &Bounds::published);
  description.sharper_break_even_rounds = break_even(set, options.signal, &Bounds::sharper);
  return description;
}

}  // namespace rotund
