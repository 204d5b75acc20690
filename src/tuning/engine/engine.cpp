#include "tuning/engine/engine.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"

namespace rotund {
namespace {

void refuse_conflicts(std::span<const Tell> tells) {
  std::vector<Tell> sorted(tells.begin(), tells.end());
  std::ranges::sort(sorted, {}, &Tell::id);
  const auto clash = std::ranges::adjacent_find(
      sorted, [](const Tell& a, const Tell& b) { return a.id == b.id && a.loss != b.loss; });
  if (clash != sorted.end())
    refuse("conflict: the batch tells ask {} two different losses", clash->id);
}

}  // namespace

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

StudyEngine::StudyEngine(const Definition& definition, const GeometryPtr& set,
                         const LearnerPlan& plan, TicketBook& book, std::function<double()> clock)
    : set_(set),
      space_(definition.parameters, set),
      learner_(plan.make(Random(definition.seed))),
      kind_(Spec(plan.spec).kind()),
      maximize_(definition.maximize),
      expire_after_(definition.expire_after),
      most_open_(limits::most_open_asks(set->dimension())),
      book_(book),
      clock_(std::move(clock)),
      rounding_(definition.seed, 0, Purpose::kRounding) {
  if (plan.feedback == Feedback::kFull) {
    refuse(
        "{} needs each whole loss vector, so it works in runs only; in a study, use a bandit "
        "learner such as auto",
        kind_);
  }
  if (plan.bounded) range_ = plan.stated_range.value_or(LossRange());
}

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
    const Proposal proposal = learner_->propose(receipt_, 1);
    proposal.action.write(ask.action);
    space_.confine(ask.action);
    space_.to_settings(ask.action, &rounding_);
    ask.explore = proposal.explore;
    ask.id = asked_;
    const bool waits = !receipt_.empty();
    book_.add(ask.id, now, ask.explore, ask.action, receipt_);
    ++asked_;
    if (waits) ++waiting_;
  }
}

Ticket StudyEngine::known_ticket(std::int64_t id) {
  if (id >= 0 && id < asked_) return book_.find(id);
  if (asked_ == 0) refuse("unknown id {}: nothing has been asked yet", id);
  refuse("unknown id {}: the asks so far have the ids 0 to {}", id, asked_ - 1);
}

bool StudyEngine::overdue(const Ticket& ticket, double now) const {
  return expire_after_ > 0 && ticket.fate == Fate::kOpen && now - ticket.asked_at > expire_after_;
}

void StudyEngine::check_tell(const Tell& tell, double now) {
  if (!std::isfinite(tell.loss)) {
    refuse("the loss must be a finite number, not {}; abandon an ask that has no result",
           tell.loss);
  }
  const Ticket ticket = known_ticket(tell.id);
  if (ticket.fate == Fate::kTold && ticket.loss != tell.loss) {
    refuse("conflict: ask {} was already told {}, which stands", tell.id, ticket.loss);
  }
  if (ticket.fate == Fate::kAbandoned)
    refuse("ask {} was abandoned, so it takes no loss; ask again", tell.id);
  if (ticket.fate == Fate::kExpired || overdue(ticket, now)) {
    refuse("ask {} expired after {} seconds, so it takes no loss; ask again", tell.id,
           expire_after_);
  }
  if (range_ && std::abs(tell.loss - range_->middle()) > range_->half_width() * (1 + 1e-9)) {
    refuse(
        "the loss {0} is outside the range [{1}, {2}] that {3} needs; state the true range as "
        "{3}:low=...,high=..., "
        "or use the default learner, auto, which needs none",
        tell.loss, range_->low, range_->high, kind_);
  }
}

void StudyEngine::tell(std::span<const Tell> tells) {
  const double now = expire_after_ > 0 ? clock_() : 0;
  for (const Tell& tell : tells) check_tell(tell, now);
  if (tells.size() > 1) refuse_conflicts(tells);
  for (const Tell& tell : tells) {
    const Ticket ticket = book_.find(tell.id);
    if (ticket.fate != Fate::kOpen) continue;
    if (!ticket.receipt->empty()) {
      const double loss =
          range_ ? (tell.loss - range_->middle()) / range_->half_width() : tell.loss;
      learner_->update(*ticket.receipt, maximize_ ? -loss : loss);
      --waiting_;
    }
    book_.close(tell.id, Fate::kTold, tell.loss);
    trend_.add(tell.id, tell.loss);
    ++told_;
  }
}

void StudyEngine::give_up(std::int64_t id, const Ticket& ticket, Fate fate) {
  if (!ticket.receipt->empty()) {
    learner_->abandon(*ticket.receipt);
    --waiting_;
  }
  book_.close(id, fate, 0);
  ++(fate == Fate::kExpired ? expired_ : abandoned_);
}

void StudyEngine::abandon(std::int64_t id) {
  const Ticket ticket = known_ticket(id);
  if (ticket.fate == Fate::kTold) refuse("ask {} was already told, so it cannot be abandoned", id);
  if (ticket.fate == Fate::kOpen) give_up(id, ticket, Fate::kAbandoned);
}

void StudyEngine::expire_overdue() {
  if (expire_after_ == 0) return;
  for (const double now = clock_(); oldest_ < asked_; ++oldest_) {
    const Ticket ticket = book_.find(oldest_);
    if (ticket.fate != Fate::kOpen) continue;
    if (!overdue(ticket, now)) return;
    give_up(oldest_, ticket, Fate::kExpired);
  }
}

StudyStatus StudyEngine::status() {
  constexpr double kEdge = 0.95;
  expire_overdue();
  StudyStatus status{.asked = asked_,
                     .told = told_,
                     .pending = asked_ - told_ - abandoned_ - expired_,
                     .abandoned = abandoned_,
                     .expired = expired_,
                     .recommendation = Vector(set_->dimension()),
                     .trend = trend_.trend(maximize_)};
  learner_->recommend(status.recommendation);
  space_.confine(status.recommendation);
  status.reach = set_->gauge(status.recommendation);
  status.at_edge = status.reach.value_or(0) >= kEdge;
  space_.to_settings(status.recommendation);
  status.at_bounds = space_.at_bounds(status.recommendation);
  return status;
}

void StudyEngine::archive(Archive& archive) {
  archive(asked_, told_, abandoned_, expired_, waiting_, oldest_, rounding_, trend_, *learner_);
  for (const std::int64_t count : {asked_, told_, abandoned_, expired_, oldest_}) {
    Archive::require(count >= 0 && count <= std::min(asked_, limits::kRounds));
  }
}

}  // namespace rotund
