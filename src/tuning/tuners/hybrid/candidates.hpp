#pragma once

#include "tuning/tuners/hybrid/guard_models.hpp"

namespace rotund::hybrid {

/// Legal settings, and their point.
struct Candidate {
  Vector settings, point;
};

/// What breaking a guard by its model's spread costs, in the losses' spread.
constexpr double kBreachCost = 100;

/// Where a search may step.
struct Region {
  Candidate centre;
  /// For each numeric axis, how far it may move, although one step is always allowed.
  Vector reach;
  /// The chance that a category changes, where it is picked.
  double switching = 0;
  /// It ends well short of each of these.
  std::vector<ConstSpan> failures;
  /// Failures come by chance, so the model of hazards knows nothing.
  bool heedless = false;
  /// If set, it lies within these, by so many of their deviations.
  const GuardModels* guards = nullptr;
  double margin = 0;
};

/// Draws legal settings within a region, and finds the most promising under a model.
class Candidates {
 public:
  Candidates(const Space& space, const Region& region, Random& random)
      : space_(space), region_(region), random_(random) {}

  /// Moves about `share` of the axes, and at least one, by `size` times their reach.
  Candidate near(ConstSpan from, double size, double share);
  /// Downhill on the surface's mean, from the centre.
  Candidate descended(const Surface& surface);
  /// The least of the mean less `optimism` deviations, away from hazards and not at any of `taken`.
  /// Differences between the `leaders` point along valleys, and are tried as steps.
  std::optional<Candidate> best(const LossModel& model, double optimism,
                                const std::vector<ConstSpan>& taken,
                                const std::vector<ConstSpan>& leaders);

 private:
  Candidate legal(Vector point) const;
  bool is_cut_off(ConstSpan point) const;
  bool is_taken(ConstSpan point, const std::vector<ConstSpan>& taken) const;

  const Space& space_;
  const Region& region_;
  Random& random_;
};

}  // namespace rotund::hybrid
