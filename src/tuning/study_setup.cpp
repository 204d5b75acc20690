#include "tuning/study_setup.hpp"

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "learners/learner_kinds.hpp"
#include "sets/set_kinds.hpp"
#include "tuning/options.hpp"
#include "tuning/space/space.hpp"

namespace rotund {
namespace {

/// A stored spec holds its tables inline. One that named a file would make us read it.
void require_inline(const std::string& text) {
  const Spec spec(text);
  for (const auto& [key, value] : spec.pairs()) {
    Archive::require(parse_number(value) || (value.starts_with('[') && value.ends_with(']')));
  }
}

}  // namespace

StudySetup new_setup(const StudyOptions& options) {
  const std::size_t named = options.parameters.size();
  check_parameters(options.parameters);
  const BuiltSet set =
      build_set(options.set.empty() && named > 0 ? SetChoice("lp:p=2") : options.set,
                named > 0 ? std::optional(named) : std::nullopt, "the list of parameters");
  LearnerPlan plan =
      plan_learner(options.learner.empty() ? "auto" : options.learner, set.geometry, std::nullopt);
  Definition definition{options, set.geometry->dimension()};
  StudyOptions& chosen = definition.options;
  chosen.set.spec = set.portable_spec();
  chosen.learner = plan.spec;
  chosen.seed = options.seed.value_or(0);
  chosen.maximize = definition.maximizes();
  // The keys hold the rules for each option, which a program in C++ has not gone through yet.
  StudyOptions checked;
  read_options(write_options(chosen), checked);
  return {std::move(definition), set.geometry, std::move(plan)};
}

StudySetup stored_setup(Definition stored, StudyOptions given) {
  const std::string name = given.path.empty() ? "the study" : given.path.string();
  StudyOptions& kept = stored.options;
  const bool custom = kept.set.spec.empty();
  if (custom && !given.set.custom)
    refuse("{} was made with a custom set; open it from C++ or Python, with that set", name);
  custom ? void(kept.set.custom = given.set.custom) : require_inline(kept.set.spec);
  Archive::require(kept.parameters.empty() || kept.parameters.size() == stored.dimension);
  const GeometryPtr set = build_set(kept.set, stored.dimension, name).geometry;

  if (!custom && !given.set.empty() && given.set.spec != kept.set.spec) {
    const BuiltSet built = build_set(given.set, stored.dimension, name);
    given.set.spec = given.set.custom ? built.label : built.portable_spec();
  }
  if (same_name(given.learner, "auto")) given.learner.clear();
  if (!given.learner.empty() && given.learner != kept.learner)
    given.learner = plan_learner(given.learner, set, std::nullopt).spec;
  check_same_options(given, kept, name);
  kept.path = given.path.empty() ? given.path : std::filesystem::absolute(given.path);
  LearnerPlan plan = plan_learner(kept.learner, set, std::nullopt);
  return {std::move(stored), set, std::move(plan)};
}

}  // namespace rotund
