#pragma once

#include "core/arguments.hpp"
#include "tuning/space/space.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund {

struct BuiltTuner {
  TunerPtr tuner;
  /// Names the real kind and its tuning.
  std::string spec;
};

/// The tuner that `options.learner` names: one of `tuner_kinds`, or a bandit learner. "auto" goes
/// by the space, which is null for a bare set, and must outlive the tuner.
BuiltTuner build_tuner(const StudyOptions& options, const Space* space, const GeometryPtr& set);

/// Whether "auto" names this spec for some space.
bool is_a_default(const std::string& spec);

/// Those that work in studies only.
std::vector<Kind> tuner_kinds();

}  // namespace rotund
