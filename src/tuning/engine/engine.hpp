#pragma once

#include <functional>

#include "learners/plan.hpp"
#include "tuning/engine/definition.hpp"
#include "tuning/engine/tickets.hpp"
#include "tuning/engine/trend.hpp"
#include "tuning/space/space.hpp"

namespace rotund {

/// Seconds since 1970.
double wall_clock();

/// The rules of asking and telling, for every learner and wherever the tickets are kept.
/// A request is checked whole before any of it takes effect.
class StudyEngine {
 public:
  /// `clock` may be empty if nothing expires; asks then have no time.
  StudyEngine(const Definition& definition, const GeometryPtr& set, const LearnerPlan& plan,
              TicketBook& book, std::function<double()> clock);

  /// Refuses a batch that would pass the limit on open asks.
  void check_room(std::size_t count);
  /// Overwrites each of `asks`, reusing its buffer.
  void ask(std::span<Ask> asks);
  void tell(std::span<const Tell> tells);
  void abandon(std::int64_t id);
  StudyStatus status();

  std::int64_t asked() const { return asked_; }
  /// Everything that changes, but for the tickets.
  void archive(Archive& archive);

 private:
  Ticket known_ticket(std::int64_t id);
  bool overdue(const Ticket& ticket, double now) const;
  void check_tell(const Tell& tell, double now);
  void give_up(std::int64_t id, const Ticket& ticket, Fate fate);
  void expire_overdue();

  GeometryPtr set_;
  Space space_;
  LearnerPtr learner_;
  std::string kind_;
  std::optional<LossRange> range_;
  bool maximize_;
  double expire_after_;
  std::size_t most_open_;
  TicketBook& book_;
  std::function<double()> clock_;
  Receipt receipt_;

  std::int64_t asked_ = 0, told_ = 0, abandoned_ = 0, expired_ = 0;
  /// Open asks with a receipt. The others cost the learner nothing, so they have no limit.
  std::uint64_t waiting_ = 0;
  /// No ask before this one is open, if asks expire.
  std::int64_t oldest_ = 0;
  Random rounding_;
  TrendLog trend_;
};

}  // namespace rotund
