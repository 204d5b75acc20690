#pragma once

#include "tuning/safety/comparison.hpp"

namespace rotund {

/// The share of asks that a tolerance leaves to the tuner. Each result earns the tolerance, and the
/// tuned asks spend it: what they have cost against the controls, a bound on what noise may hide of
/// that, and a charge for those that are open, failed or lost. What is left sets the share.
class Canary {
 public:
  /// An ask was dealt with this chance of being tuned.
  void note_ask(double chance, bool tuned);
  /// The comparison has taken an ask. Its loss is NaN if it is missing.
  void note_result(const Term& term, double loss, double tolerance);
  /// A guard is being broken.
  void back_off() { ceiling_ = std::max(kLeast, 0.95 * ceiling_); }
  /// Before the same asks are noted again.
  void reopen_account() { account_ = {}; }

  double share(const Comparison& so_far, double tolerance) const;
  /// How far the loss of today's settings has moved. A tuner that gets one ask in fifty would see
  /// the slowest drift as noise, so it is shown its losses less this.
  double drift() const { return drift_; }
  void archive(Archive& archive);

 private:
  static constexpr double kStart = 0.03, kLeast = 0.002;

  /// All in the loss's units, so spreads are kept as roots.
  struct Account {
    Forecast today;
    /// Of the controls' errors: their number, their root mean square and the largest.
    double controls = 0, noise = 0, largest = 0;
    /// The latest control, and the share of controls that equalled the one before.
    double last = 0, ties = 0;
    double cost = 0, spread = 0;
    /// Of the latest tuned results' rises above the forecast: the same three.
    double rises = 0, risk = 0, peak = 0;
    /// The cost beyond the tolerance over the latest asks, and its deviation.
    double lately = 0, lately_spread = 0;
  };

  double error_of(const Term& term, double loss);
  double missing_charge(double tolerance) const;

  Account account_;
  double tuned_ = 0, ceiling_ = kStart, drift_ = 0;
};

}  // namespace rotund
