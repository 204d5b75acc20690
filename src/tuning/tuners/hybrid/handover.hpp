#pragma once

#include <algorithm>

#include "tuning/tuners/hybrid/candidates.hpp"

namespace rotund::hybrid {

/// How much better or worse a choice is than the centre's own, in losses.
struct Effect {
  double mean = 0, deviation = 0;
};

/// What the model passes on to the probes. All but the centre may be unknown.
struct Handover {
  Candidate centre;
  /// For each numeric axis, the deviation of its probes.
  Vector widths;
  /// For each category and each of its choices.
  std::vector<std::vector<Effect>> effects;
  double noise = 0, start_loss = std::nan("");
  /// The results on which the centre rests.
  double results = 0;
  /// The share of asks that bring no result, wherever they are.
  double lost_by_chance = 0;
};

/// The most that probes deviate along an axis.
constexpr double kWidest = 0.25;

/// How many times wider than usual a live study may probe. It must guess at costs that the noise
/// hides, but where a tolerance is large beside that noise, it has leave to find out.
inline double daring(double tolerance, double noise) {
  return tolerance > 0 ? std::clamp(tolerance / (0.03 * noise), 1.0, 3.0) : 1;
}

/// Reads widths and effects off the model, whose base is the centre. Each axis gets the width at
/// which its probes cost `cost`, up to `widest`.
void measure(const Space& space, const LossModel& model, const GuardModels& guards, double cost,
             double widest, Handover& handover);

}  // namespace rotund::hybrid
