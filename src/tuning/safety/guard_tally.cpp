#include "tuning/safety/guard_tally.hpp"

#include <algorithm>

namespace rotund {
namespace {

constexpr double kLongestLuck = 200;  // results without a rare event

}  // namespace

void GuardTally::add(ConstSpan guards, double memory) {
  all_.resize(std::max(all_.size(), guards.size()));
  for (std::size_t k = 0; k < guards.size(); ++k) {
    if (std::isnan(guards[k])) continue;
    Moments& own = all_[k];
    if (own.count > memory) own = {memory, own.mean, own.squares * memory / own.count};
    own.add(std::clamp(guards[k], -1e150, 1e150));
  }
}

std::optional<double> GuardTally::mean(std::size_t guard) const {
  return count(guard) > 0 ? std::optional(all_[guard].mean) : std::nullopt;
}

double GuardTally::excess(const Limit& limit) const {
  if (count(limit.guard) == 0) return 0;
  const Moments& own = all_[limit.guard];
  const double over = limit.way * (own.mean - limit.bound);
  return over == 0 ? 0 : over / own.standard_error();
}

bool GuardTally::shows(const Limit& limit, double way, bool exact) const {
  constexpr double kChance = 0.001;  // at each look
  const double errors = way * excess(limit), values = count(limit.guard);
  if (!(errors > 3)) return false;
  if (std::isfinite(errors)) return student_tail(errors, values - 1) < kChance;
  // Equal values may be a run of luck, and for long if they are the 0 of a rare event.
  const double usual = all_[limit.guard].mean;
  return exact || values >= (usual == 0 ? kLongestLuck : usual == std::round(usual) ? 10 : 3);
}

bool GuardTally::seems_to_keep(const Limit& limit) const {
  if (count(limit.guard) < 2 || excess(limit) > 0) return false;
  const Moments& own = all_[limit.guard];
  if (own.squares > 0) return excess(limit) < -1;
  // An event that has not come yet: at the limit's own rate, one would be due.
  const bool events = own.mean == 0 || own.mean == 1;
  return !events || own.count >= kLongestLuck || own.count * std::abs(limit.bound - own.mean) >= 1;
}

}  // namespace rotund
