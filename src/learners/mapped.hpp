#pragma once

#include "learners/plan.hpp"
#include "sets/geometry.hpp"

namespace rotund {

/// From a plan for the frame's base, the plan for its image. Losses need no mapping.
LearnerPlan mapped(LearnerPlan plan, const Frame& frame);

}  // namespace rotund
