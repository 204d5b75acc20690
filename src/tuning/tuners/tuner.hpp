#pragma once

#include "numeric/random.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund {

/// The trials so far, open ones too. A tuner looks things up here in place of saving them.
class History {
 public:
  virtual ~History() = default;

  /// The trial that the learner proposed `offset` after this one, if there is one, without its
  /// settings.
  virtual std::optional<Trial> neighbour(std::int64_t id, std::int64_t offset) const = 0;
};

/// What an ask is for.
struct Outlook {
  Aim aim = Aim::kLive;
  /// The asks that have gone into the budget, and those that it has left if it is known.
  std::int64_t spent = 0;
  std::optional<std::int64_t> left;
  /// What an ask may cost on average, or 0 if there is no such limit. Costly ones are then few.
  double tolerance = 0;
};

/// A cost in the loss's units, and how many of its deviations that is.
struct Conviction {
  double cost = 0, deviations = 0;

  static constexpr Conviction certain() { return {HUGE_VAL, HUGE_VAL}; }
  void archive(Archive& archive) { archive(cost, deviations); }
};

struct Advice {
  Vector settings;
  /// The share of the way from the set's centre to its edge.
  std::optional<double> reach;
  /// In the user's units and sense.
  std::optional<double> expected_loss;
  /// What the tuner's own model says a return to today's settings would cost: of the whole, and of
  /// each parameter alone if it has a view.
  Conviction conviction;
  std::vector<Conviction> convictions;
  /// The parameters whose return to today's values changed nothing at all.
  std::vector<bool> idle;
};

/// Decides what to try next. Results may come in any order and after any delay, or never.
class Tuner {
 public:
  virtual ~Tuner() = default;

  /// Overwrites the settings and the receipt, which stays empty if the result is of no use. Returns
  /// whether the ask explores.
  virtual bool propose(const Outlook& outlook, Span settings, Receipt& receipt,
                       Random& rounding) = 0;
  /// Refuses a result that it cannot take.
  virtual void check(const Result& /*result*/) const {}
  /// Once for each trial as it is told, fails or is lost. It has a receipt only if this tuner
  /// proposed it, and the history then still has it open. It is always cheap.
  virtual void observe(const History& history, const Trial& trial) = 0;
  /// Drops a result that was wrong, as far as it can.
  virtual void forget(std::int64_t /*id*/) {}
  /// Takes over what an earlier tuner recommended after so many results.
  virtual void inherit(ConstSpan /*settings*/, std::int64_t /*results*/) {}
  /// Changes nothing that is saved.
  virtual Advice recommend() = 0;
  /// Repeats have shown that there is no noise.
  virtual bool exact() const { return false; }
  /// It is a bandit learner, which should get the asks that its source describes. They may follow a
  /// fixed round, with which workers could fall into step.
  virtual bool is_bandit() const { return false; }
  /// The next proposal takes microseconds, unless the space is huge.
  virtual bool quick() const { return true; }
  virtual void archive(Archive& archive) = 0;
};
using TunerPtr = std::unique_ptr<Tuner>;

}  // namespace rotund
