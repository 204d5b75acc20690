#pragma once

#include "learners/plan.hpp"
#include "sets/geometry.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund {

/// A bandit learner as a tuner, which saves the learner's bytes and no more. It ignores the points
/// that were played: a learner's estimates rest on its receipts and on unbiased rounding.
TunerPtr make_learner_tuner(const LearnerPlan& plan, const GeometryPtr& set,
                            const StudyOptions& options);

}  // namespace rotund
