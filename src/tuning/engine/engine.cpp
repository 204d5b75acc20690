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

StudyEngine::StudyEngine(std::vector<Definition> definitions, Edition edition, Store& store,
                         bool durable, std::function<double()> clock)
    : store_(store),
      durable_(durable),
      clock_(std::move(clock)),
      rounding_(edition.definition.options.seed.value_or(0), 0, Purpose::kRounding) {
  adopt(std::move(definitions), std::move(edition));
}

void StudyEngine::adopt(std::vector<Definition> definitions, Edition edition) {
  definitions_ = std::move(definitions);
  edition_ = std::move(edition);
  spaces_.clear();
  for (const Definition& each : definitions_) {
    const std::vector<Parameter>& parameters = each.options.parameters;
    spaces_.push_back(parameters.empty() ? nullptr
                                         : std::make_shared<std::vector<Parameter>>(parameters));
  }
  const StudyOptions& options = definition().options;
  if (options.set.custom) custom_set_ = options.set.custom;
  lifetime_ = options.expire_after.value_or(0);
  dimension_ = definition().dimension;
  most_open_ = limits::most_open_asks(definition().dimension);
  quick_ = edition_.tuner->quick() && !options.set.custom;
}

const Space& StudyEngine::space() const {
  if (!edition_.space) refuse("this needs a study with named parameters");
  return *edition_.space;
}

std::size_t StudyEngine::edition_of(std::int64_t id) const {
  std::size_t edition = definitions_.size() - 1;
  while (edition > 0 && definitions_[edition].first_id > id) --edition;
  return edition;
}

void StudyEngine::check_size(const Trial& trial) const {
  Archive::require(trial.settings.empty() ||
                   trial.settings.size() == definitions_[edition_of(trial.id)].dimension);
}

std::optional<Trial> StudyEngine::neighbour(std::int64_t id, std::int64_t offset) const {
  const std::int64_t way = offset < 0 ? -1 : 1;
  for (id += way; id >= definition().first_id && id < asked_; id += way) {
    const Trial trial = store_.glance(id);
    if (trial.origin == Origin::kLearner && (offset -= way) == 0) return trial;
  }
  return std::nullopt;
}

void StudyEngine::check_room(std::size_t count) {
  if (count == 0 || count > most_open_) {
    refuse("count={} must be from 1 to {}, the limit for a batch at n={}", count,
           readable(static_cast<double>(most_open_)), dimension());
  }
  expire_overdue();
  if (waiting_ + count > most_open_) {
    refuse(
        "{} asks wait for a loss, and the limit at n={} is {}; tell or abandon some, or let them "
        "expire",
        readable(static_cast<double>(waiting_)), dimension(),
        readable(static_cast<double>(most_open_)));
  }
}

Outlook StudyEngine::outlook() const {
  const StudyOptions& options = definition().options;
  const std::int64_t spent = asked_ - abandoned_ - expired_;
  return {options.aim.value_or(options.budget ? Aim::kFinal : Aim::kLive), spent,
          options.budget > spent ? std::optional(*options.budget - spent) : std::nullopt};
}

void StudyEngine::propose(Ask& ask, const Outlook& outlook, double now) {
  ask.id = asked_;
  ask.action.resize(dimension());
  if (ask.space != spaces_.back()) ask.space = spaces_.back();
  const Origin origin = enqueued_.empty() ? Origin::kLearner : Origin::kEnqueued;
  if (origin == Origin::kLearner) {
    ask.explore = edition_.tuner->propose(outlook, ask.action, receipt_, rounding_);
  } else {
    ask.action = enqueued_.front();
    ask.explore = true;
    receipt_.clear();
    enqueued_.pop_front();
  }
  store_.add({.id = ask.id,
              .origin = origin,
              .explore = ask.explore,
              .asked_at = now,
              .settings = ask.action,
              .receipt = &receipt_});
  ++asked_;
  if (!receipt_.empty()) ++waiting_;
  if (edition_.space)
    quick_.store(edition_.tuner->quick() && !custom_set_, std::memory_order_relaxed);
}

// `ask` and `tell` are inlined throughout: on a bare set they are short enough to feel each call.
[[gnu::flatten]] void StudyEngine::ask(std::span<Ask> asks) {
  check_room(asks.size());
  const double now = durable_ || lifetime_ > 0 || edition_.space ? clock_() : 0;
  for (Ask& ask : asks) propose(ask, outlook(), now);
}

std::optional<Ask> StudyEngine::claim(std::int64_t budget) {
  expire_overdue();
  std::int64_t spent = told_;
  for (const auto [id, held] : store_.claims())
    held ? void(++spent) : give_up(id, Fate::kAbandoned);
  if (spent >= budget) return std::nullopt;
  check_room(1);
  Ask next;
  propose(next, {definition().options.aim.value_or(Aim::kFinal), spent, budget - spent}, clock_());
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
  return lifetime_ > 0 && trial.fate == Fate::kOpen && trial.asked_at != 0 &&
         now - trial.asked_at > lifetime_;
}

Trial StudyEngine::check_tell(const Tell& tell, double now) {
  using enum ErrorCode;
  if (!std::isfinite(tell.loss)) {
    refuse("the loss must be a finite number, not {}; fail or abandon an ask that has no result",
           tell.loss);
  }
  Trial trial = known_trial(tell.id);
  if (trial.fate == Fate::kTold && trial.result->loss != tell.loss) {
    refuse(kConflict, "conflict: ask {} was already told {}, which stands unless you correct it",
           tell.id, trial.result->loss);
  }
  if (trial.fate == Fate::kAbandoned)
    refuse(kConflict, "ask {} was abandoned, so it takes no loss; ask again", tell.id);
  if (trial.fate == Fate::kFailed)
    refuse(kConflict, "ask {} failed, so it takes no loss; ask again", tell.id);
  if (trial.fate == Fate::kExpired || overdue(trial, now)) {
    refuse(kConflict, "ask {} expired after {} seconds, so it takes no loss; ask again", tell.id,
           lifetime_);
  }
  edition_.tuner->check({tell.loss});
  return trial;
}

[[gnu::flatten]] void StudyEngine::tell(std::span<const Tell> tells) {
  const double now = lifetime_ > 0 ? clock_() : 0;
  const auto take = [&](Trial&& trial, const Result& result) {
    if (trial.fate == Fate::kOpen) close(trial, Fate::kTold, &result);
  };
  if (tells.size() == 1) return take(check_tell(tells[0], now), {tells[0].loss});
  for (const Tell& tell : tells) check_tell(tell, now);
  refuse_conflicts(tells);
  for (const Tell& tell : tells) take(store_.find(tell.id), {tell.loss});
}

void StudyEngine::close(Trial& trial, Fate fate, const Result* result) {
  check_size(trial);
  const bool waited = !trial.receipt->empty();
  trial.fate = fate;
  trial.result = result;
  const bool own = trial.origin == Origin::kLearner && trial.id >= definition().first_id;
  own ? edition_.tuner->observe(*this, trial) : teach(edition_, trial);
  store_.close(trial.id, fate, result);
  if (waited) --waiting_;
  if (result == nullptr) {
    ++(fate == Fate::kFailed ? failed_ : fate == Fate::kExpired ? expired_ : abandoned_);
    return;
  }
  ++told_;
  trend_.add(trial.id, result->loss);
  if (best_) note_if_best(trial, result->loss);
}

void StudyEngine::teach(Edition& edition, Trial trial) const {
  if (!edition.space || trial.settings.empty()) return;
  check_size(trial);
  std::optional<Vector> carried;
  if (trial.id < edition.definition.first_id) {
    carried = edition.space->carried_over(parameters_of(trial.id), trial.settings);
    if (!carried) return;
    trial.settings = *carried;
  }
  trial.receipt = nullptr;
  edition.tuner->observe(*this, trial);
}

void StudyEngine::note_if_best(const Trial& trial, double loss) {
  Best& best = *best_;
  const bool better = definition().maximizes() ? loss > best.loss : loss < best.loss;
  if (best.id >= 0 && !better && !(loss == best.loss && trial.id < best.id)) return;
  best = {trial.id,     loss,          trial.asked_at,
          trial.origin, trial.explore, Vector(trial.settings.begin(), trial.settings.end())};
}

const StudyEngine::Best& StudyEngine::best() {
  if (!best_) {
    best_ = Best();
    store_.visit_losses([&](std::int64_t id, double loss) { note_if_best({.id = id}, loss); });
  }
  if (best_->id >= store_.first_kept() && best_->settings.empty()) {
    const Best found = *std::exchange(best_, Best());
    store_.visit(found.id, 1, [&](const Trial& trial) { note_if_best(trial, found.loss); });
  }
  return *best_;
}

void StudyEngine::give_up(std::int64_t id, Fate fate) {
  Trial trial = known_trial(id);
  const char* verb = fate == Fate::kFailed ? "fail" : "be abandoned";
  if (trial.fate == Fate::kTold)
    refuse(ErrorCode::kConflict, "ask {} was already told, so it cannot {}", id, verb);
  if (trial.fate != Fate::kOpen) return;
  if (fate == Fate::kFailed) store_.upgrade();
  close(trial, fate, nullptr);
}

bool StudyEngine::has_overdue() {
  if (lifetime_ == 0) return false;
  // An ask without a time dates from before the study had an expiry.
  for (; oldest_ < asked_; ++oldest_) {
    const Trial trial = store_.find(oldest_);
    if (trial.fate == Fate::kOpen && trial.asked_at != 0) return overdue(trial, clock_());
  }
  return false;
}

void StudyEngine::expire_overdue() {
  while (has_overdue()) {
    Trial oldest = store_.find(oldest_);
    close(oldest, Fate::kExpired, nullptr);
  }
}

PastAsk StudyEngine::past_ask(const Trial& trial) const {
  check_size(trial);
  return {trial.id,
          trial.fate,
          trial.explore,
          trial.asked_at,
          trial.result != nullptr ? std::optional(trial.result->loss) : std::nullopt,
          trial.origin,
          Vector(trial.settings.begin(), trial.settings.end()),
          parameters_of(trial.id)};
}

StudyStatus StudyEngine::status() {
  constexpr double kEdge = 0.95;
  Advice advice = edition_.tuner->recommend();
  StudyStatus status{.asked = asked_,
                     .told = told_,
                     .pending = asked_ - told_ - abandoned_ - expired_ - failed_,
                     .abandoned = abandoned_,
                     .expired = expired_,
                     .recommendation = std::move(advice.settings),
                     .trend = trend_.trend(definition().maximizes()),
                     .reach = advice.reach,
                     .at_edge = advice.reach.value_or(0) >= kEdge,
                     .failed = failed_,
                     .expected_loss = advice.expected_loss,
                     .learner = definition().options.learner,
                     .space = spaces_.back()};
  if (edition_.space) status.at_bounds = edition_.space->at_bounds(status.recommendation);
  if (const Best& seen = best(); seen.id >= 0) {
    const Result result{seen.loss};
    status.best_seen = past_ask({seen.id, Fate::kTold, seen.origin, seen.explore, seen.asked_at,
                                 seen.settings, nullptr, &result});
  }
  return status;
}

void StudyEngine::archive(Archive& archive) {
  archive(asked_, told_, abandoned_, expired_, waiting_, oldest_, rounding_, trend_);
  archive_additions(archive);
  archive(*edition_.tuner);
  for (const std::int64_t count : {asked_, told_, abandoned_, expired_, failed_, oldest_}) {
    Archive::require(count >= 0 && count <= std::min(asked_, limits::kRounds));
  }
  if (archive.loading()) quick_ = edition_.tuner->quick() && !custom_set_;
}

void StudyEngine::archive_additions(Archive& archive) {
  std::uint64_t editions = definitions_.size();
  if (archive.format >= 2) {
    Best kept = best_.value_or(Best());
    bool known = best_.has_value();
    archive(editions, failed_, known, kept.id, kept.loss, kept.asked_at, kept.origin, kept.explore);
    archive.resizable(kept.settings);
    Archive::require(kept.id < asked_ && kept.origin <= Origin::kAdded);
    if (archive.loading()) best_ = known ? std::optional(kept) : std::nullopt;
    enqueued_.resize(archive.count(enqueued_.size(), 8));
    for (Vector& settings : enqueued_) archive.resizable(settings);
  } else if (archive.loading()) {
    editions = 1;
    failed_ = 0;
    best_.reset();
    enqueued_.clear();
  }
  if (!archive.loading()) return;
  // Without a look at the store, a change that was undone could pass for another's change.
  if (editions != definitions_.size() || std::exchange(unsure_of_edition_, false)) {
    std::vector<Definition> stored = store_.definitions();
    Archive::require(editions == stored.size());
    Edition edition = stored_edition(stored.back(), custom_set_);
    adopt(std::move(stored), std::move(edition));
  }
  for (const Vector& settings : enqueued_) Archive::require(settings.size() == dimension());
}

}  // namespace rotund
