#pragma once

#include "tuning/tuners/trial.hpp"

namespace rotund {

/// The trials so far, open ones too. A tuner looks things up here in place of saving them.
class History {
 public:
  virtual ~History() = default;

  /// The ids so far are below this.
  virtual std::int64_t size() const = 0;
  /// Without its settings.
  virtual Trial find(std::int64_t id) const = 0;
  /// The point that was played, after bounds and rounding. False if it is not kept.
  virtual bool played(std::int64_t id, Span point) const = 0;
};

/// Decides what to try next. Results may come in any order and after any delay, or never.
class Tuner {
 public:
  virtual ~Tuner() = default;

  /// Overwrites the point and the receipt, which stays empty if the result is of no use. Returns
  /// whether the point explores.
  virtual bool propose(const History& history, Span point, Receipt& receipt) = 0;
  /// Refuses a result that it cannot take.
  virtual void check(const Result& /*result*/) const {}
  /// Once for each trial with a receipt, as it is told or lost. The history still has it open.
  virtual void observe(const History& history, const Trial& trial) = 0;
  virtual void recommend(const History& history, Span point) = 0;
  virtual void archive(Archive& archive) = 0;
};
using TunerPtr = std::unique_ptr<Tuner>;

}  // namespace rotund
