#pragma once

#include <functional>

#include "numeric/statistics.hpp"
#include "tuning/safety/contrast.hpp"
#include "tuning/safety/forecast.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund {

/// A study's trials, without their settings.
struct Trials {
  std::int64_t count;
  std::function<Trial(std::int64_t)> at;
};

/// A gain as it stood after some ask.
struct GainPoint {
  double id = 0, gain = 0, low = 0, high = 0;
  /// Of the asks so far.
  double asks = 0, tuned = 0;

  void archive(Archive& archive) { archive(id, gain, low, high, asks, tuned); }
};

/// Tuned asks against today's settings. It takes them in the order of asking, as slow answers may
/// be the bad ones. An ask that stays open much longer than any other counts as lost until it
/// comes.
class Comparison {
 public:
  enum class Scope : std::uint8_t { kEverything, kConfirmation };
  /// Hears of each ask that is taken, with its loss, or NaN if that is missing.
  using Listener = std::function<void(const Term&, double loss)>;

  /// Of the asks from `first` on. `sign` turns a result into a loss, and `lead` is `Contrast`'s.
  Comparison(Scope scope, std::int64_t first, double sign, double lead);

  /// Once the store has the trial as closed.
  void observe(const Trial& closed, const Trials& trials, const Listener& listener = {});
  /// Takes the trials before `end` afresh.
  void recount(const Trials& trials, std::int64_t end, const Listener& listener = {});

  /// With `kEverything`, for each ask of either kind.
  Gain gain() const;
  /// How many more tuned asks are missing than the controls would have one expect.
  double excess_missing() const;
  /// It has taken every ask before this one.
  std::int64_t cursor() const { return cursor_; }
  double asks() const { return asks_[0] + asks_[1]; }
  double asks(bool tuned) const { return asks_[tuned ? 1 : 0]; }
  double missing(bool tuned) const { return missing_[tuned ? 1 : 0]; }
  double told() const { return asks() - missing_[0] - missing_[1]; }
  /// A bounded number of points, up to now.
  std::vector<GainPoint> timeline() const;
  void archive(Archive& archive);

 private:
  /// An ask that was passed over, with the forecast that was its due.
  struct Overdue {
    std::int64_t id = 0;
    Forecast::Pair expected;

    void archive(Archive& archive) { archive(id, expected.loss, expected.mark); }
  };

  bool includes(const Trial& trial) const;
  Term term_of(const Trial& trial) const;
  double loss_of(const Trial& trial) const;
  Forecast::Pair baseline() const;
  void learn(Forecast::Pair seen);
  void take(const Trial& trial, const Listener& listener);
  void take_late(const Trial& trial, const Listener& listener);
  void count_missing(const Term& term, double change);
  GainPoint point() const;

  Scope scope_;
  std::int64_t first_, cursor_;
  double sign_, lead_;
  Forecast forecast_;
  /// The sums of a regression of the forecast's errors in the loss on those in the mark.
  double switches_ = 0, switch_effects_ = 0;
  Contrast contrast_;
  Moments today_;
  /// A fading maximum of the asks that were made while one was open.
  double delay_ = 0;
  std::vector<Overdue> overdue_;
  /// Of controls, and of tuned asks.
  std::array<double, 2> asks_{}, missing_{};
  double weights_ = 0, missing_weights_ = 0;
  std::vector<GainPoint> timeline_;
  double stride_ = 1;
};

}  // namespace rotund
