#pragma once

#include "core/arguments.hpp"
#include "learners/plan.hpp"
#include "sets/geometry.hpp"

namespace rotund {

/// The plan that a spec names. `rounds` is the horizon unless the spec has its own. An impossible
/// pairing is refused here, with the learners that do work on the set.
LearnerPlan plan_learner(std::string_view spec, const GeometryPtr& set,
                         std::optional<std::int64_t> rounds);

std::vector<std::string> learners_for(const GeometryPtr& set);

std::vector<Kind> learner_kinds();

}  // namespace rotund
