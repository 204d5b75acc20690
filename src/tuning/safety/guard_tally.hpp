#pragma once

#include "numeric/statistics.hpp"
#include "tuning/tuners/guard_limits.hpp"

namespace rotund {

/// The values of the guards over some trials, against their limits.
class GuardTally {
 public:
  /// Beyond `memory` values, the older ones fade.
  void add(ConstSpan guards, double memory = HUGE_VAL);

  std::optional<double> mean(std::size_t guard) const;
  double count(std::size_t guard) const { return guard < all_.size() ? all_[guard].count : 0; }
  /// By how many standard errors the mean passes the limit.
  double excess(const Limit& limit) const;
  /// The mean is clearly past the limit, even for one who looks often. With `exact`, one value
  /// shows it.
  bool breaks(const Limit& limit, bool exact = false) const { return shows(limit, 1, exact); }
  bool keeps(const Limit& limit, bool exact = false) const { return shows(limit, -1, exact); }
  /// Less than `keeps`, which settings near the limit would take too long to show: the mean is a
  /// standard error inside.
  bool seems_to_keep(const Limit& limit) const;
  void archive(Archive& archive) { archive.resizable(all_); }

 private:
  bool shows(const Limit& limit, double way, bool exact) const;

  std::vector<Moments> all_;
};

}  // namespace rotund
