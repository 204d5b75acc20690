#include "tuning/safety/comparison.hpp"

#include <algorithm>

namespace rotund {
namespace {

constexpr std::size_t kMostOverdue = 256, kMostPoints = 80;
constexpr double kLeastPatience = 20;  // asks

}  // namespace

Comparison::Comparison(Scope scope, std::int64_t first, double sign, double lead)
    : scope_(scope),
      first_(first),
      cursor_(first),
      sign_(sign),
      lead_(lead),
      // The settings of a confirmation are fixed. A learner's vary, so one of those may well be
      // wild.
      contrast_(lead, scope == Scope::kConfirmation ? Contrast::Outlier::kLeaveOut
                                                    : Contrast::Outlier::kCountAgainstTuning) {}

bool Comparison::includes(const Trial& trial) const {
  if (trial.id < first_ || trial.chance == 0) return false;
  return scope_ == Scope::kEverything || trial.confirms();
}

// Whatever the chance of entering a confirmation, the coin within it is fair.
Term Comparison::term_of(const Trial& trial) const {
  Archive::require(trial.chance > 0 && trial.chance < 1);
  return {.id = trial.id,
          .chance = scope_ == Scope::kConfirmation ? 0.5 : trial.chance,
          .tuned = !is_control(trial.origin)};
}

double Comparison::loss_of(const Trial& trial) const {
  return std::clamp(sign_ * (trial.result->loss - trial.result->offset), -1e300, 1e300);
}

void Comparison::observe(const Trial& closed, const Trials& trials, const Listener& listener) {
  if (includes(closed) && closed.fate == Fate::kTold) {
    delay_ = std::max(0.99 * delay_, static_cast<double>(trials.count - closed.id));
    if (closed.id < cursor_) take_late(closed, listener);
  }
  for (; cursor_ < trials.count; ++cursor_) {
    const Trial trial = trials.at(cursor_);
    if (!includes(trial)) continue;
    if (trial.fate == Fate::kOpen &&
        static_cast<double>(trials.count - cursor_) < kLeastPatience + 2 * delay_)
      break;
    take(trial, listener);
  }
}

void Comparison::recount(const Trials& trials, std::int64_t end, const Listener& listener) {
  const double delay = delay_;
  *this = Comparison(scope_, first_, sign_, lead_);
  delay_ = delay;
  for (; cursor_ < end; ++cursor_) {
    if (const Trial trial = trials.at(cursor_); includes(trial)) take(trial, listener);
  }
}

void Comparison::count_missing(const Term& term, double change) {
  missing_[term.tuned ? 1 : 0] += change;
  missing_weights_ += change * term.weight();
}

/// After a run of one side, the forecast stands at that side's level, where another such result
/// shows nothing. Once the effect is roughly known, it is moved to halfway between the sides.
Forecast::Pair Comparison::baseline() const {
  const Forecast::Pair next = forecast_.next();
  if (scope_ != Scope::kConfirmation || switches_ < 0.5) return next;
  return {next.loss + (0.5 - next.mark) * switch_effects_ / switches_, 0.5};
}

void Comparison::learn(Forecast::Pair seen) {
  const Forecast::Pair next = forecast_.next();
  const double error = seen.loss - next.loss, exposure = seen.mark - next.mark;
  if (forecast_.ready() && forecast_.credible(error) == error) {
    switches_ += exposure * exposure;
    switch_effects_ += exposure * error;
  }
  forecast_.add(seen);
}

void Comparison::take(const Trial& trial, const Listener& listener) {
  Term term = term_of(trial);
  asks_[term.tuned ? 1 : 0] += 1;
  weights_ += term.weight();
  const Forecast::Pair expected = baseline();
  if (trial.result == nullptr) {
    count_missing(term, 1);
    if (trial.fate == Fate::kOpen && forecast_.ready()) overdue_.push_back({trial.id, expected});
    if (overdue_.size() > kMostOverdue) overdue_.erase(overdue_.begin());
  } else if (const Forecast::Pair seen{loss_of(trial), term.tuned ? 1.0 : 0.0};
             std::isnan(seen.loss) || !forecast_.ready()) {
    if (!std::isnan(seen.loss)) learn(seen);
  } else {
    term.error = seen.loss - expected.loss;
    term.exposure = seen.mark - expected.mark;
    contrast_.add(term);
    const double usual = forecast_.next().loss;
    if (!term.tuned)
      today_.add(sign_ * (usual + forecast_.credible(seen.loss - usual)) + trial.result->offset);
    learn(seen);
  }
  const double loss = trial.result != nullptr ? loss_of(trial) : std::nan("");
  if (listener && (trial.result == nullptr || !std::isnan(loss))) listener(term, loss);
  if (std::fmod(asks(), stride_) != 0) return;
  timeline_.push_back(point());
  if (timeline_.size() < kMostPoints) return;
  stride_ *= 2;
  std::erase_if(timeline_,
                [&](const GainPoint& each) { return std::fmod(each.asks, stride_) != 0; });
}

void Comparison::take_late(const Trial& trial, const Listener& listener) {
  const auto kept = std::ranges::find(overdue_, trial.id, &Overdue::id);
  if (kept == overdue_.end()) return;
  Term term = term_of(trial);
  term.error = loss_of(trial) - kept->expected.loss;
  term.exposure = (term.tuned ? 1 : 0) - kept->expected.mark;
  overdue_.erase(kept);
  count_missing(term, -1);
  if (std::isnan(term.error)) return;
  contrast_.add(term);
  if (listener) listener(term, loss_of(trial));
}

double Comparison::excess_missing() const {
  return asks() > 0 ? missing_weights_ - (missing_[0] + missing_[1]) / asks() * weights_ : 0;
}

Gain Comparison::gain() const {
  Gain gain{.results = std::llround(told())};
  if (today_.count > 0) gain.today = today_.mean;
  if (contrast_.worst() > 0) gain.outlier = contrast_.outlier();
  const double tuned = asks_[1] - missing_[1];
  if (tuned == 0 || asks_[0] == missing_[0]) return gain;
  const auto [estimate, low, high] = contrast_.effect();
  const double share = scope_ == Scope::kEverything ? asks_[1] / asks() : 1;
  // Results that one side alone has lost may have been as bad as the worst one seen.
  const double hidden = excess_missing() / asks_[1];
  const auto doubt = [&](double lost, double edge) {
    return lost > 0 ? std::min(lost, 1.0) * (contrast_.worst() + std::max(edge, 0.0)) : 0;
  };
  gain.gain = 0 - share * estimate;
  gain.low = share * (-high - doubt(hidden, -high));
  gain.high = share * (-low + doubt(-hidden, low));
  return gain;
}

GainPoint Comparison::point() const {
  const Gain now = gain();
  return {static_cast<double>(cursor_), now.gain, now.low, now.high, asks(), asks_[1]};
}

std::vector<GainPoint> Comparison::timeline() const {
  std::vector<GainPoint> all = timeline_;
  if (!all.empty() && all.back().asks < asks()) all.push_back(point());
  return all;
}

void Comparison::archive(Archive& archive) {
  archive(first_, cursor_, lead_, forecast_, contrast_, today_, delay_, asks_[0], asks_[1],
          missing_[0], missing_[1], weights_, missing_weights_, stride_, switches_,
          switch_effects_);
  archive.resizable(overdue_);
  archive.resizable(timeline_);
  Archive::require(first_ >= 0 && cursor_ >= first_);
}

}  // namespace rotund
