#include "tuning/tuners/hybrid/record.hpp"

#include <algorithm>

namespace rotund::hybrid {

void Record::Entry::archive(Archive& archive) {
  archive(id, loss);
  archive.resizable(settings);
  archive.resizable(guards);
}

std::size_t Record::count_moved(ConstSpan settings) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < settings.size(); ++i) count += space_.is_moved(settings, i) ? 1 : 0;
  return count;
}

void Record::observe(const Trial& trial, double loss, bool own) {
  const ConstSpan guards = trial.result->guards;
  const auto equals = [&](const Entry& known) {
    return agrees(loss, known.loss, trial.result->offset);
  };
  results_ += 1;
  for (std::size_t k = 0; k < limits_.size(); ++k) {
    const double excess = limits_[k].excess(guards);
    if (!std::isnan(excess) && !limits_[k].may_count_events(excess)) events_[k] = 0;
  }
  for (const Entry* known : {&repeated_, &best_}) {
    if (differed_[0] >= 0 || known->id < 0 || known->id == trial.id ||
        !same(known->settings, trial.settings))
      continue;
    const auto differ = [](double a, double b) { return std::abs(a - b) > 0; };
    const bool alike = std::ranges::equal(guards, known->guards, std::not_fn(differ));
    equals(*known) && alike ? void(agreements_ += 1) : void(differed_ = {known->id, trial.id});
    break;
  }
  const bool tied = best() != nullptr && equals(best_);
  if (tied && !same(best_.settings, trial.settings)) ties_ += 1;
  const double breach = breach_of(limits_, guards), least = breach_of(limits_, best_.guards);
  const bool leads =
      tied ? count_moved(trial.settings) < count_moved(best_.settings) : loss < best_.loss;
  if ((best() == nullptr || breach < least || (breach == least && leads)) &&
      (own || !space_.fault_of(trial.settings)))
    best_ = {trial.id,
             loss,
             {trial.settings.begin(), trial.settings.end()},
             {guards.begin(), guards.end()}};
}

void Record::forget(std::int64_t id) {
  if (best_.id == id) best_ = {};
  if (repeated_.id == id) repeated_ = {};
  if (differed_[0] == id || differed_[1] == id) {
    differed_ = {-1, -1};
    last_repeat_ = 0;
  }
}

ConstSpan Record::take_repeat() {
  if (noisy() || best() == nullptr) return {};
  // Where different settings tie, as with wins and losses, a repeat may agree by chance.
  // So may a guard that is mostly 0.
  const double growth = std::ranges::find(best_.guards, 0.0) != best_.guards.end() ? 1.5 : 6;
  if (results_ < (has_many_ties() ? last_repeat_ + 2 : std::max(3.0, growth * last_repeat_)))
    return {};
  last_repeat_ = results_;
  repeats_ += 1;
  repeated_ = best_;
  return repeated_.settings;
}

void Record::archive(Archive& archive) {
  archive(events_, best_, repeated_, differed_[0], differed_[1], results_, ties_, agreements_,
          repeats_, last_repeat_);
  for (const Entry* entry : {&best_, &repeated_})
    Archive::require(entry->id < 0 || entry->settings.size() == space_.size());
}

}  // namespace rotund::hybrid
