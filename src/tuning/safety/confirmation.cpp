#include "tuning/safety/confirmation.hpp"

#include <algorithm>

namespace rotund {

Confirmation::Confirmation(Plan plan, double sign)
    : plan_(std::move(plan)),
      sign_(sign),
      comparison_(Comparison::Scope::kConfirmation, plan_.first_id, sign,
                  std::clamp(static_cast<double>(plan_.limit) / 8, 2.0, 30.0)) {}

bool Confirmation::wants_asks() const { return running() && asked_ < plan_.limit; }

std::optional<Origin> Confirmation::fixed_turn() const {
  if (!plan_.exact_loss || asked_ >= kExactAsks) return std::nullopt;
  return asked_ == 1 ? Origin::kConfirmNew : Origin::kConfirmToday;
}

bool Confirmation::owns(const Trial& trial) const {
  return trial.id >= plan_.first_id && trial.confirms();
}

void Confirmation::tally(const Trial& trial) {
  const std::size_t side = trial.origin == Origin::kConfirmNew ? 1 : 0;
  if (trial.result != nullptr) guards_[side].add(trial.result->guards);
  if (trial.fate == Fate::kFailed) failures_[side] += 1;
}

/// One result that differs from its twin shows noise after all, and leaves it to the coin.
void Confirmation::check_repeats(const Trial& closed) {
  if (!plan_.exact_loss || closed.chance != 0) return;
  const Result* result = closed.result;
  const double loss = result != nullptr ? result->loss - result->offset : std::nan("");
  if (closed.origin == Origin::kConfirmToday && !today_) today_ = loss;
  const double twin = closed.origin == Origin::kConfirmNew ? *plan_.exact_loss : today_.value_or(0);
  if (result == nullptr || !agrees(loss, twin, result->offset)) return plan_.exact_loss.reset();
  if (++repeats_ == kExactAsks) exact_gain_ = sign_ * (today_.value_or(0) - *plan_.exact_loss);
}

void Confirmation::observe(const Trial& closed, const Trials& trials,
                           const std::vector<Limit>& limits) {
  if (!running()) return;
  if (owns(closed)) {
    tally(closed);
    check_repeats(closed);
  }
  // A repeat whose result never comes must not keep the verdict waiting for ever.
  if (fixed_ > 0 && !exact_gain_ && !owns(closed) && closed.id >= plan_.first_id + kOvertaken)
    plan_.exact_loss.reset();
  comparison_.observe(closed, trials);
  decide(limits);
}

void Confirmation::recount(const Trials& trials, const std::vector<Limit>& limits) {
  if (state_ == Verdict::State::kNone || asked_ == 0) return;
  const std::int64_t end_id = running() ? trials.count : comparison_.cursor();
  guards_ = {};
  failures_ = {};
  repeats_ = 0;
  today_ = exact_gain_ = std::nullopt;
  for (std::int64_t id = plan_.first_id; id < end_id; ++id) {
    const Trial trial = trials.at(id);
    if (!owns(trial) || trial.fate == Fate::kOpen) continue;
    tally(trial);
    check_repeats(trial);
  }
  comparison_.recount(trials, comparison_.cursor());
  running() ? decide(limits) : end(limits);
}

void Confirmation::replan(std::int64_t limit, double precision, const std::vector<Limit>& limits) {
  plan_.limit = limit;
  plan_.precision = precision;
  decide(limits);
}

Gain Confirmation::gain() const {
  if (exact_gain_) return {*exact_gain_, *exact_gain_, *exact_gain_, repeats_, today_};
  return comparison_.gain();
}

Verdict::State Confirmation::weigh(const std::vector<Limit>& limits) {
  using enum Verdict::State;
  const auto& [today, trial] = guards_;
  bool doubted = false;
  broken_.clear();
  for (const Limit& limit : limits) {
    const double todays = today.mean(limit.guard).value_or(limit.bound);
    const Limit own{limit.guard, is_relaxed(limit) ? todays : limit.bound, limit.way};
    if (trial.breaks(own, exact_gain_.has_value())) broken_.push_back(limit.guard);
    doubted = doubted || trial.excess(own) > (is_relaxed(limit) ? 1 : 0);
  }
  const double failed = failures_[0] + failures_[1];
  const bool crashes = failures_[1] - failures_[0] > mixture_bound(failed, 4, 0.02);
  const Gain now = gain();
  if (now.high < 0 || crashes || !broken_.empty()) return kWorse;
  const double missing = comparison_.missing(false) + comparison_.missing(true);
  doubted = doubted || comparison_.excess_missing() > 1.5 * std::sqrt(missing);
  return now.low > 0 && !doubted ? kBetter : kUnclear;
}

void Confirmation::decide(const std::vector<Limit>& limits) {
  const Verdict::State state = weigh(limits);
  const Gain now = gain();
  const bool precise = plan_.precision > 0 && now.high - now.low <= 2 * plan_.precision;
  // Harm ends it at once. A gain waits for an upper end to its interval, and for the guards.
  const auto is_settled = [&](const Limit& limit) {
    return is_relaxed(limit) || guards_[1].seems_to_keep(limit);
  };
  const bool gains = state == Verdict::State::kBetter &&
                     (plan_.precision > 0 ? precise : std::isfinite(now.high)) &&
                     std::ranges::all_of(limits, is_settled);
  const bool spent =
      asked_ >= plan_.limit &&
      comparison_.asks() + static_cast<double>(fixed_) >= static_cast<double>(asked_) &&
      (!plan_.exact_loss || fixed_ == 0);
  if (state == Verdict::State::kWorse || gains || spent || exact_gain_ || (precise && now.low <= 0))
    state_ = state;
}

void Confirmation::end(const std::vector<Limit>& limits) { state_ = weigh(limits); }

void Confirmation::end_as_equal() {
  exact_gain_ = 0;
  state_ = Verdict::State::kUnclear;
}

Verdict Confirmation::verdict(const std::vector<Guard>& guards) const {
  Verdict verdict{gain(), state_, plan_.settings};
  for (const std::uint64_t k : broken_) {
    Archive::require(k < guards.size());
    verdict.broken_guards.push_back(guards[k].name);
  }
  for (std::size_t k = 0; k < guards.size(); ++k) {
    if (const auto mean = guards_[1].mean(k)) verdict.guards.emplace_back(guards[k].name, *mean);
  }
  verdict.missing = std::llround(comparison_.missing(true));
  verdict.missing_today = std::llround(comparison_.missing(false));
  return verdict;
}

void Confirmation::archive(Archive& archive) {
  archive(state_);
  Archive::require(state_ <= Verdict::State::kUnclear);
  if (state_ == Verdict::State::kNone) {
    if (archive.loading()) *this = Confirmation(sign_);
    return;
  }
  archive.resizable(plan_.settings);
  archive.resizable(broken_);
  archive(plan_.first_id, plan_.limit, plan_.precision, plan_.exact_loss, plan_.recommended,
          plan_.edition, plan_.budget, asked_, fixed_, repeats_, comparison_, guards_[0],
          guards_[1], failures_[0], failures_[1], today_, exact_gain_);
}

}  // namespace rotund
