#include "tuning/tuners/hybrid/record.hpp"

#include <algorithm>

namespace rotund::hybrid {
namespace {

bool same(ConstSpan a, ConstSpan b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

}  // namespace

void Record::Entry::archive(Archive& archive) {
  archive(id, loss);
  archive.resizable(settings);
}

void Record::observe(const Trial& trial, double loss, bool own) {
  results_ += 1;
  for (const Entry* known : {&repeated_, &best_}) {
    if (noisy() || known->id < 0 || known->id == trial.id || !same(known->settings, trial.settings))
      continue;
    loss == known->loss ? void(agreements_ += 1) : void(differed_ = {known->id, trial.id});
    break;
  }
  if (best() != nullptr && loss == best_.loss && !same(best_.settings, trial.settings)) ties_ += 1;
  if ((best() == nullptr || loss < best_.loss) && (own || !space_.fault_of(trial.settings)))
    best_ = {trial.id, loss, {trial.settings.begin(), trial.settings.end()}};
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
  const bool doubtful = repeats_ < std::min(ties_, 10.0) && ties_ > results_ / 6;
  if (results_ < (doubtful ? last_repeat_ + 2 : std::max(3.0, 6 * last_repeat_))) return {};
  last_repeat_ = results_;
  repeats_ += 1;
  repeated_ = best_;
  return repeated_.settings;
}

void Record::archive(Archive& archive) {
  archive(best_, repeated_, differed_[0], differed_[1], results_, ties_, agreements_, repeats_,
          last_repeat_);
  for (const Entry* entry : {&best_, &repeated_})
    Archive::require(entry->id < 0 || entry->settings.size() == space_.size());
}

}  // namespace rotund::hybrid
