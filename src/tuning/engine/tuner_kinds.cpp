#include "tuning/engine/tuner_kinds.hpp"

#include <algorithm>

#include "core/refuse.hpp"
#include "learners/learner_kinds.hpp"
#include "tuning/tuners/hybrid/hybrid.hpp"
#include "tuning/tuners/learner_tuner.hpp"

namespace rotund {
namespace {

const Kind& hybrid_kind() {
  static const Kind kind{
      "hybrid",
      "What auto names in a study with named parameters: a model while results are few, and probes "
      "in a moving ellipsoid once they are many. It takes any space, and has no guarantee.",
      {}};
  return kind;
}

/// A bandit learner plays in the set, and knows of nothing else.
bool fits_a_learner(const StudyOptions& options) {
  const auto plain = [](const Parameter& parameter) {
    return parameter.radius != 0 && parameter.when.empty();
  };
  return std::ranges::all_of(options.parameters, plain) &&
         (!options.constraints || options.constraints->empty());
}

}  // namespace

BuiltTuner build_tuner(const StudyOptions& options, const Space* space, const GeometryPtr& set) {
  const Spec spec(options.learner.empty() ? "auto" : options.learner);
  // Only a gauge tells whether settings are within the set.
  const bool measurable = space != nullptr && (!set || space->reach(space->start()));
  const bool prefers_hybrid = space != nullptr && (measurable || !fits_a_learner(options));
  if (spec.kind() == hybrid_kind().name || (spec.kind() == "auto" && prefers_hybrid)) {
    const Arguments without_keys(spec, hybrid_kind());
    if (space == nullptr) refuse("hybrid needs named parameters; on a bare set, use auto");
    if (!measurable) refuse("this space or learner needs a set with a gauge");
    return {make_hybrid(*space, options), std::string(hybrid_kind().name)};
  }
  if (!fits_a_learner(options)) {
    refuse(
        "the learner {} needs a radius for each parameter, and takes no choices, conditions or "
        "constraints; use auto",
        spec.kind());
  }
  const LearnerPlan plan = plan_learner(spec.text(), set, std::nullopt);
  return {make_learner_tuner(plan, set, options), plan.spec};
}

bool is_a_default(const std::string& spec) {
  return spec == "triples" || spec == hybrid_kind().name;
}

std::vector<Kind> tuner_kinds() { return {hybrid_kind()}; }

}  // namespace rotund
