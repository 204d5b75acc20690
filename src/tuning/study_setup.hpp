#pragma once

#include "learners/plan.hpp"
#include "rotund/services/study.hpp"
#include "sets/geometry.hpp"
#include "tuning/engine/definition.hpp"

namespace rotund {

/// A study's definition with the objects that it names.
struct StudySetup {
  Definition definition;
  GeometryPtr set;
  LearnerPlan plan;
};

StudySetup new_setup(const StudyOptions& options);

/// Refuses options that contradict the stored definition.
StudySetup stored_setup(Definition stored, StudyOptions given);

}  // namespace rotund
