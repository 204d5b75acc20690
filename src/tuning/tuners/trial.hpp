#pragma once

#include "learners/learner.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// What a measurement gave, in the user's units and sense.
struct Result {
  double loss = 0;
};

/// An ask and what became of it. It is a view, valid until the next call of whatever gave it.
struct Trial {
  std::int64_t id = 0;
  Fate fate = Fate::kOpen;
  Origin origin = Origin::kLearner;
  bool explore = false;
  /// Seconds since 1970, or 0 if the time is not kept.
  double asked_at = 0;
  /// Empty where they were not asked for, or are not kept.
  ConstSpan settings;
  /// While it is open, and for the tuner that proposed it when that observes its end.
  const Receipt* receipt = nullptr;
  /// Once it is told.
  const Result* result = nullptr;
};

}  // namespace rotund
