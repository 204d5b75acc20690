#pragma once

#include "tuning/safety/comparison.hpp"

namespace rotund {

/// The share of asks that a tolerance leaves to the tuner. Each result earns the tolerance, and the
/// tuned asks spend it: all that they may have cost, by the comparison's bound, with a charge for
/// those that are open, failed or lost. What is left sets the share.
class Canary {
 public:
  /// An ask was tuned.
  void note_ask() { tuned_ += 1; }
  /// The comparison has taken an ask.
  void note_term(const Term& term, double tolerance);
  /// A guard is being broken.
  void back_off() { ceiling_ = std::max(kLeast, 0.95 * ceiling_); }
  /// At most `most`.
  double share(const Comparison& so_far, double tolerance, double most) const;
  /// From here on it widens only as results come.
  void hold_at(double share) { ceiling_ = std::min(ceiling_, std::max(kStart, 2 * share)); }
  /// The sizes that it has noted were wrong, or in units of another tolerance.
  void forget() { rises_ = squares_ = lately_ = lately_squares_ = 0; }
  void archive(Archive& archive) {
    archive(tuned_, ceiling_, rises_, squares_, lately_, lately_squares_);
  }

 private:
  static constexpr double kStart = 0.03, kLeast = 0.002;
  /// In tolerances: the least that a missing result is charged.
  static constexpr double kMissing = 20;

  double tuned_ = 0, ceiling_ = kStart;
  /// Fading, in tolerances: the tuned results, and the squares of their rises above the forecast.
  double rises_ = 0, squares_ = 0;
  /// The same for the comparison's terms, less the tolerance.
  double lately_ = 0, lately_squares_ = 0;
};

}  // namespace rotund
