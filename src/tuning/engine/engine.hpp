#pragma once

#include <functional>

#include "tuning/engine/definition.hpp"
#include "tuning/engine/store_history.hpp"
#include "tuning/engine/trend.hpp"

namespace rotund {

/// Seconds since 1970.
double wall_clock();

/// The rules of asking and telling, for every tuner and every store. Its calls belong within the
/// store's transactions. A request is checked whole before any of it takes effect.
class StudyEngine {
 public:
  /// `clock` may be empty if nothing expires; asks then have no time.
  StudyEngine(const Definition& definition, const GeometryPtr& set, TunerPtr tuner, Store& store,
              std::function<double()> clock);

  /// Refuses a batch that would pass the limit on open asks.
  void check_room(std::size_t count);
  /// Overwrites each of `asks`, reusing its buffer.
  void ask(std::span<Ask> asks);
  /// An ask that the store holds for its caller, unless the results and the asks that are held
  /// already make up `budget`. It first gives up those whose holders have gone.
  std::optional<Ask> claim(std::int64_t budget);
  void tell(std::span<const Tell> tells);
  void abandon(std::int64_t id);

  bool has_overdue();
  void expire_overdue();
  StudyStatus status();

  std::int64_t asked() const { return asked_; }
  std::int64_t told() const { return told_; }
  /// Everything that changes, but for the trials.
  void archive(Archive& archive);

 private:
  Trial known_trial(std::int64_t id);
  bool overdue(const Trial& trial, double now) const;
  void check_tell(const Tell& tell, double now);
  void close(Trial trial, Fate fate, const Result* result);

  GeometryPtr set_;
  Space space_;
  TunerPtr tuner_;
  bool maximize_;
  /// In seconds; 0 for never.
  double lifetime_;
  std::size_t most_open_;
  Store& store_;
  StoreHistory history_;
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
