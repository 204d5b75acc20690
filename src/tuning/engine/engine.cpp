#include "tuning/engine/engine.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund {
namespace {

void refuse_conflicts(std::span<const Tell> tells) {
  std::vector<Tell> sorted(tells.begin(), tells.end());
  std::ranges::sort(sorted, {}, &Tell::id);
  const auto clash = std::ranges::adjacent_find(
      sorted, [](const Tell& a, const Tell& b) { return a.id == b.id && a.loss != b.loss; });
  if (clash != sorted.end())
    refuse(ErrorCode::kConflict, "conflict: the batch tells ask {} two different losses",
           clash->id);
}

}  // namespace

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

StudyEngine::StudyEngine(const Definition& definition, const GeometryPtr& set, TunerPtr tuner,
                         Store& store, std::function<double()> clock)
    : set_(set),
      space_(definition.options.parameters, set),
      tuner_(std::move(tuner)),
      maximize_(definition.maximizes()),
      lifetime_(definition.options.expire_after.value_or(0)),
      most_open_(limits::most_open_asks(set->dimension())),
      store_(store),
      history_(store, space_),
      clock_(std::move(clock)),
      rounding_(definition.options.seed.value_or(0), 0, Purpose::kRounding) {}

void StudyEngine::check_room(std::size_t count) {
  if (count == 0 || count > most_open_) {
    refuse("count={} must be from 1 to {}, the limit for a batch at n={}", count,
           readable(static_cast<double>(most_open_)), set_->dimension());
  }
  expire_overdue();
  if (waiting_ + count > most_open_) {
    refuse(
        "{} asks wait for a loss, and the limit at n={} is {}; tell or abandon some, or let them "
        "expire",
        readable(static_cast<double>(waiting_)), set_->dimension(),
        readable(static_cast<double>(most_open_)));
  }
}

void StudyEngine::ask(std::span<Ask> asks) {
  check_room(asks.size());
  const double now = clock_ ? clock_() : 0;
  for (Ask& ask : asks) {
    ask.action.resize(set_->dimension());
    ask.explore = tuner_->propose(history_, ask.action, receipt_);
    space_.confine(ask.action);
    space_.decode(ask.action, &rounding_);
    ask.id = asked_;
    store_.add({.id = ask.id,
                .explore = ask.explore,
                .asked_at = now,
                .settings = ask.action,
                .receipt = &receipt_});
    ++asked_;
    if (!receipt_.empty()) ++waiting_;
  }
}

std::optional<Ask> StudyEngine::claim(std::int64_t budget) {
  expire_overdue();
  std::int64_t spent = told_;
  for (const auto [id, held] : store_.claims()) held ? void(++spent) : abandon(id);
  if (spent >= budget) return std::nullopt;
  Ask next;
  ask({&next, 1});
  store_.claim(next.id);
  return next;
}

Trial StudyEngine::known_trial(std::int64_t id) {
  if (id >= 0 && id < asked_) return store_.find(id);
  if (asked_ == 0) refuse(ErrorCode::kNotFound, "unknown id {}: nothing has been asked yet", id);
  refuse(ErrorCode::kNotFound, "unknown id {}: the asks so far have the ids 0 to {}", id,
         asked_ - 1);
}

bool StudyEngine::overdue(const Trial& trial, double now) const {
  return lifetime_ > 0 && trial.fate == Fate::kOpen && now - trial.asked_at > lifetime_;
}

void StudyEngine::check_tell(const Tell& tell, double now) {
  using enum ErrorCode;
  if (!std::isfinite(tell.loss)) {
    refuse("the loss must be a finite number, not {}; abandon an ask that has no result",
           tell.loss);
  }
  const Trial trial = known_trial(tell.id);
  if (trial.fate == Fate::kTold && trial.result->loss != tell.loss) {
    refuse(kConflict, "conflict: ask {} was already told {}, which stands", tell.id,
           trial.result->loss);
  }
  if (trial.fate == Fate::kAbandoned)
    refuse(kConflict, "ask {} was abandoned, so it takes no loss; ask again", tell.id);
  if (trial.fate == Fate::kExpired || overdue(trial, now)) {
    refuse(kConflict, "ask {} expired after {} seconds, so it takes no loss; ask again", tell.id,
           lifetime_);
  }
  tuner_->check({tell.loss});
}

void StudyEngine::tell(std::span<const Tell> tells) {
  const double now = lifetime_ > 0 ? clock_() : 0;
  for (const Tell& tell : tells) check_tell(tell, now);
  if (tells.size() > 1) refuse_conflicts(tells);
  for (const Tell& tell : tells) {
    const Trial trial = store_.find(tell.id);
    if (trial.fate != Fate::kOpen) continue;
    const Result result{tell.loss};
    close(trial, Fate::kTold, &result);
    trend_.add(tell.id, tell.loss);
    ++told_;
  }
}

void StudyEngine::close(Trial trial, Fate fate, const Result* result) {
  if (!trial.receipt->empty()) {
    receipt_ = *trial.receipt;  // the tuner's look-ups would overwrite the store's
    trial.receipt = &receipt_;
    trial.fate = fate;
    trial.result = result;
    tuner_->observe(history_, trial);
    --waiting_;
  }
  store_.close(trial.id, fate, result);
}

void StudyEngine::abandon(std::int64_t id) {
  const Trial trial = known_trial(id);
  if (trial.fate == Fate::kTold)
    refuse(ErrorCode::kConflict, "ask {} was already told, so it cannot be abandoned", id);
  if (trial.fate != Fate::kOpen) return;
  close(trial, Fate::kAbandoned, nullptr);
  ++abandoned_;
}

bool StudyEngine::has_overdue() {
  if (lifetime_ == 0) return false;
  while (oldest_ < asked_ && store_.find(oldest_).fate != Fate::kOpen) ++oldest_;
  return oldest_ < asked_ && overdue(store_.find(oldest_), clock_());
}

void StudyEngine::expire_overdue() {
  for (; has_overdue(); ++expired_) close(store_.find(oldest_), Fate::kExpired, nullptr);
}

StudyStatus StudyEngine::status() {
  constexpr double kEdge = 0.95;
  StudyStatus status{.asked = asked_,
                     .told = told_,
                     .pending = asked_ - told_ - abandoned_ - expired_,
                     .abandoned = abandoned_,
                     .expired = expired_,
                     .recommendation = Vector(set_->dimension()),
                     .trend = trend_.trend(maximize_)};
  tuner_->recommend(history_, status.recommendation);
  space_.confine(status.recommendation);
  status.reach = set_->gauge(status.recommendation);
  status.at_edge = status.reach.value_or(0) >= kEdge;
  space_.decode(status.recommendation);
  status.at_bounds = space_.at_bounds(status.recommendation);
  return status;
}

void StudyEngine::archive(Archive& archive) {
  archive(asked_, told_, abandoned_, expired_, waiting_, oldest_, rounding_, trend_, *tuner_);
  for (const std::int64_t count : {asked_, told_, abandoned_, expired_, oldest_}) {
    Archive::require(count >= 0 && count <= std::min(asked_, limits::kRounds));
  }
}

}  // namespace rotund
