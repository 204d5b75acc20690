#include "tuning/safety/influence.hpp"

#include <algorithm>
#include <utility>

namespace rotund {
namespace {

constexpr double kFollowing = 0.2;  // the share of a departure by which the recent values move
constexpr std::uint64_t kAllSeen = 40'000, kRun = 256;
constexpr double kForGood = 0.6;  // deviations beyond the threshold, at which a finding is kept

}  // namespace

Influence::Influence(const Space& space, const StudyOptions& options)
    : space_(&space),
      sign_(options.maximize.value_or(false) ? -1 : 1),
      limits_(limits_of(options)),
      terms_(space),
      sums_(1 + terms_.size(), 1 + limits_.size()),
      recent_(2 + terms_.size() + limits_.size()),
      lowest_(terms_.today()),
      highest_(terms_.today()),
      excesses_(limits_.size()),
      fitted_(1 + terms_.size()),
      row_(recent_.size()),
      point_(space.size()),
      shown_(space.size()) {}

void Influence::observe(const Trial& trial) {
  const double loss = trial.result->loss;
  const ConstSpan guards = trial.result->guards;
  // Once the tuner's own results are legion, some runs of them say as much as all.
  seen_ += 1;
  if (seen_ > kAllSeen && trial.origin == Origin::kLearner && (seen_ / kRun) % 4 != 0) return;
  const std::size_t at = 1 + terms_.size();
  space_->encode(trial.settings, point_);
  for (std::size_t i = 0; i < point_.size(); ++i) {
    lowest_[i] = std::min(lowest_[i], point_[i]);
    highest_[i] = std::max(highest_[i], point_[i]);
  }
  ties_ += std::exchange(last_loss_, loss) == loss ? 1 : 0;
  row_[0] = count_;
  terms_.write(point_, Span(row_).subspan(1, terms_.size()));
  row_[at] = std::clamp(sign_ * loss, -1e300, 1e300);
  for (std::size_t k = 0; k < limits_.size(); ++k) {
    const double excess = limits_[k].excess(guards);
    row_[at + 1 + k] = std::isnan(excess) ? recent_[at + 1 + k] : std::clamp(excess, -1e50, 1e50);
    excesses_[k] += (row_[at + 1 + k] - excesses_[k]) / (1 + count_ / 4);
  }
  if (++count_ == 1) return void(recent_ = row_);
  add_scaled(-1, recent_, row_);
  if (unit_ == 0) unit_ = std::abs(row_[at]);
  const double size = unit_ > 0 ? std::min(std::abs(row_[at]) / unit_, 1e50) : 0;
  if (scale_ == 0) scale_ = size;
  // One wild loss must not move the level, though a run of them must.
  const double believed = std::min(size, std::max(4 * scale_, 2 * largest_));
  largest_ = std::max(0.7 * largest_, size);
  add_scaled(std::max(kFollowing, 1 / count_) * (size > 0 ? believed / size : 1), row_, recent_);
  row_[at] = std::copysign(size, row_[at]);
  scale_ += (believed - scale_) / std::min(count_, 15.0);
  // A result weighs by how well the last fit foretold those before it, unless it is far off itself.
  const double miss = std::abs(row_[at] - level_ - dot(fitted_, row_));
  if (misses_ == 0) misses_ = miss;
  misses_ = std::max(misses_, 0.01 * std::min(believed, scale_));
  const double spread = misses_ > 0 ? std::max(misses_, 1e-50) : 1;
  // A lucky run of small errors must not outweigh all that follows.
  const double humbled = std::min(1.0, std::pow(3 * least_spread_ / spread, 2));
  least_spread_ = least_spread_ > 0 ? std::clamp(least_spread_, spread / 3, spread) : spread;
  // Old results fade, or a parameter whose best value drifts would seem flat.
  const double kept = 1 - 1 / (count_ + 50 + 4 * static_cast<double>(at));
  sums_.add(row_, std::pow(std::max(spread, miss / 3.5), -2), kept * humbled);
  misses_ +=
      (std::min(miss, 4 * std::max(misses_, 0.1 * scale_)) - misses_) / std::min(count_, 25.0);
  if (count_ >= due_) refit();
}

void Influence::refit() {
  const std::size_t at = 1 + terms_.size();
  due_ = 1.15 * count_ + 2;
  const View view(*this);
  if (sums_.count() > 2 * static_cast<double>(at) + 10) {
    fitted_ = view.fit_.coefficients(0, at);
    level_ = sums_.means()[at] - dot(fitted_, sums_.means());
  }
  any_shown_ = any_shown_ || view.evidence() > 3.8;
  for (std::size_t i = 0; i < shown_.size() && view.stands(); ++i) {
    if (shown_[i] == 0 && view.strongest(i) > view.threshold() + kForGood) shown_[i] = 1;
  }
}

std::optional<std::size_t> Influence::take_check() {
  if (++tuned_ < check_due_ || static_cast<double>(seen_) < tuned_ / 2) return std::nullopt;
  check_due_ = tuned_ + 10 + tuned_ / 30;
  return checks_++;
}

void Influence::inherit(const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    if (std::ranges::find(names, (*space_->parameters())[i].name) != names.end()) shown_[i] = 1;
  }
}

void Influence::archive(Archive& archive) {
  archive(sums_, recent_, lowest_, highest_, excesses_, fitted_, ties_, last_loss_, level_, misses_,
          least_spread_, tuned_, check_due_, checks_, seen_, any_shown_, shown_, count_, due_,
          unit_, scale_, largest_);
}

// Rows are weighed to a noise of about 1. Where most errors are 0, as with rare events, the fit
// would take the noise for less, and one event for proof.
Influence::View::View(const Influence& influence)
    : own_(influence),
      fit_(influence.sums_,
           influence.ties_ > influence.count_ / 2 ? 1.1 : std::min(1.1, influence.count_ / 400)) {}

double Influence::View::evidence() const {
  return std::max(fit_.evidence(0, 1, 1 + own_.terms_.straight()),
                  fit_.evidence(0, 1, 1 + own_.terms_.size()));
}

std::vector<std::size_t> Influence::View::columns(const std::vector<std::size_t>& axes) const {
  std::vector<std::size_t> all;
  for (const std::size_t axis : axes) {
    for (const std::size_t term : own_.terms_.of_axis(axis)) all.push_back(1 + term);
  }
  return all;
}

double Influence::View::strongest(std::size_t axis) const {
  const std::vector<std::size_t> group = columns({axis});
  double most = 0;
  // The weights suit the loss, so a guard's errors are less sure.
  for (std::size_t output = 0; output <= own_.limits_.size(); ++output)
    most = std::max(most, fit_.evidence(output, group) * (output == 0 ? 1 : 0.6));
  return most;
}

double Influence::View::threshold() const {
  return 3.1 + 0.3 * std::log(static_cast<double>(own_.shown_.size()));
}

bool Influence::View::matters(std::size_t axis) const {
  return own_.shown_[axis] != 0 || (stands() && strongest(axis) > threshold());
}

Vector Influence::View::step(ConstSpan from, ConstSpan to) const {
  Vector before(1 + own_.terms_.size()), after(before.size());
  own_.terms_.write(from, Span(before).subspan(1));
  own_.terms_.write(to, Span(after).subspan(1));
  add_scaled(-1, before, after);
  return after;
}

Regression::Estimate Influence::View::change(ConstSpan from, ConstSpan to) const {
  const auto [value, error] = fit_.change(0, step(from, to));
  return {own_.unit_ * value, own_.unit_ * error};
}

bool Influence::View::risks_a_guard(ConstSpan from, ConstSpan to, bool for_good) const {
  const Vector moved = step(from, to);
  for (std::size_t k = 0; k < own_.limits_.size(); ++k) {
    const auto [value, error] = fit_.change(1 + k, moved);
    const double bound = std::abs(own_.limits_[k].bound), mean = own_.excesses_[k];
    const double room = std::max(0.0, -mean / 2);
    if (value - 1.5 * error > room + 0.02 * bound) return true;
    if (for_good && value + error > room + std::min(0.3 * bound, fit_.noise(1 + k, moved.size()) *
                                                                         own_.misses_ / 4 +
                                                                     0.02 * bound))
      return true;
  }
  return false;
}

double Influence::View::noise() const {
  return own_.unit_ * own_.misses_ * fit_.noise(0, 1 + own_.terms_.size());
}

}  // namespace rotund
