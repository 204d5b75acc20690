#pragma once

#include <algorithm>
#include <cmath>

#include "numeric/kernels.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// One side of a guard, as a number whose mean must not be above 0.
struct Limit {
  std::size_t guard;
  double bound;
  /// 1 for a max, and -1 for a min.
  double way;

  /// NaN if the guard was not measured.
  double excess(ConstSpan guards) const {
    return guard < guards.size() ? way * (guards[guard] - bound) : std::nan("");
  }
  /// The value may be that of an event, 0 or 1, whose rate is what is limited.
  bool may_count_events(double excess) const {
    return bound > 0 && bound < 1 && (excess == way * -bound || excess == way * (1 - bound));
  }
  /// How far past it an excess is, on a scale that serves to add several. One that is not known
  /// counts as just past.
  double breach(double excess) const {
    return std::isnan(excess) ? 1e-9 : std::max(excess, 0.0) / (bound != 0 ? std::abs(bound) : 1);
  }
};

inline double breach_of(const std::vector<Limit>& limits, ConstSpan guards) {
  double total = 0;
  for (const Limit& limit : limits) total += limit.breach(limit.excess(guards));
  return total;
}

inline std::vector<Limit> limits_of(const StudyOptions& options) {
  std::vector<Limit> all;
  for (std::size_t k = 0; options.guards && k < options.guards->size(); ++k) {
    const Guard& guard = (*options.guards)[k];
    if (guard.max) all.push_back({k, *guard.max, 1});
    if (guard.min) all.push_back({k, *guard.min, -1});
  }
  return all;
}

}  // namespace rotund
