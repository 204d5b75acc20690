#pragma once

#include "sets/geometry.hpp"
#include "tuning/space/ball.hpp"
#include "tuning/tuners/fences.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund {

/// Keeps a bandit learner within the guards, of which it knows nothing. Its centre is moved within
/// the fences, and its probe goes along. Points are in the set's coordinates.
class Escort {
 public:
  /// The ball must outlive it.
  Escort(GeometryPtr set, const Ball& ball, std::vector<Limit> limits);

  /// Moves a probe about the learner's `centre`, and appends what `observe` needs to the receipt.
  void steer(Span probe, Vector centre, Receipt& receipt);
  /// `loss` is NaN if there is none. Returns the learner's own part of the receipt.
  const Receipt& observe(const Trial& trial, double loss);
  /// Moves the learner's recommendation well within the guards, or to today's settings.
  void secure(Span point) const;
  void forget() { fences_.restart(); }
  void archive(Archive& archive) { archive(fences_, width_, pull_, last_loss_); }

 private:
  Fences::Moves moves() const;
  void confine(Span point) const;

  GeometryPtr set_;
  const Ball& ball_;
  Fences fences_;
  /// The probes' mean square along an axis.
  double width_ = 0;
  /// Above 0 while the loss falls towards the fences.
  double pull_ = 0, last_loss_ = 0;
  Receipt own_receipt_;
};

}  // namespace rotund
