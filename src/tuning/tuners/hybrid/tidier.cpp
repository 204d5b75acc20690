#include "tuning/tuners/hybrid/tidier.hpp"

#include <algorithm>

namespace rotund::hybrid {
namespace {

// Of the gain so far. Parameters with the first go back together, and with the second one by one.
constexpr double kNegligible = 0.004, kSmall = 0.08;

}  // namespace

ConstSpan Tidier::propose(const Outlook& outlook, const Record::Entry& best,
                          const Returns& returns) {
  if (++asks_ < due_ && outlook.left != 1) return {};
  due_ = 1.25 * asks_ + 3;
  std::ranges::replace(standing_, kOnTrial, kUnknown);
  std::vector<std::pair<double, std::size_t>> suspects;
  const Vector shares = returns ? returns(best.settings) : Vector();
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (standing_[i] == kUnknown && space_.is_moved(best.settings, i) && shares[i] < kSmall)
      suspects.emplace_back(shares[i], i);
  }
  std::ranges::sort(suspects);
  std::vector<bool> marked = idle_;
  for (std::size_t k = 0; k < suspects.size() && static_cast<double>(k) < most_; ++k)
    marked[suspects[k].second] = k == 0 || suspects[k].first < kNegligible;
  asked_ = space_.returned(best.settings, marked);
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (marked[i] && !idle_[i] && !space_.is_moved(asked_, i)) standing_[i] = kOnTrial;
  }
  expected_ = best.loss;
  if (same(asked_, best.settings)) asked_.clear();
  return asked_;
}

void Tidier::observe(const Trial& trial, double loss, bool kept_guards) {
  if (asked_.empty() || !same(trial.settings, asked_)) return;
  asked_.clear();
  const auto tried = static_cast<double>(std::ranges::count(standing_, kOnTrial));
  const bool unchanged =
      trial.result != nullptr && kept_guards && agrees(loss, expected_, trial.result->offset);
  std::ranges::replace(standing_, kOnTrial, unchanged ? kIdle : tried == 1 ? kNeeded : kUnknown);
  if (!unchanged && tried == 0) std::ranges::replace(standing_, kIdle, kUnknown);
  if (!unchanged && tried > 1) most_ = std::floor(tried / 2);
  if (unchanged && tried > 0) due_ = asks_ + 2;
  mark_idle();
}

void Tidier::mark_idle() {
  for (std::size_t i = 0; i < idle_.size(); ++i) idle_[i] = standing_[i] == kIdle;
}

void Tidier::archive(Archive& archive) {
  archive(standing_, expected_, asks_, due_, most_);
  archive.resizable(asked_);
  mark_idle();
}

}  // namespace rotund::hybrid
