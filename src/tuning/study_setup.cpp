#include "tuning/study_setup.hpp"

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "learners/learner_kinds.hpp"
#include "sets/set_kinds.hpp"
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
  Definition definition{
      .set = set.portable_spec(),
      .learner = plan.spec,
      .dimension = set.geometry->dimension(),
      .seed = options.seed.value_or(0),
      .maximize = options.maximize.value_or(false),
      .expire_after =
          options.expire_after ? Range::above(0).check("expire_after", *options.expire_after) : 0,
      .parameters = options.parameters};
  return {std::move(definition), set.geometry, std::move(plan)};
}

StudySetup stored_setup(const Definition& stored, const StudyOptions& options) {
  const std::string name = options.path.empty() ? "the study" : options.path.string();
  const auto agree = [&](bool same, std::string_view what, const std::string& kept) {
    if (!same)
      refuse("{} was made with {} {}; leave that option out to resume it, or choose another file",
             name, what, kept);
  };
  const bool custom = stored.set.empty();
  if (custom && !options.set.custom)
    refuse("{} was made with a custom set; open it from C++ or Python, with that set", name);
  if (!custom) require_inline(stored.set);
  Archive::require(stored.parameters.empty() || stored.parameters.size() == stored.dimension);

  const BuiltSet set =
      build_set(custom ? options.set : SetChoice(stored.set), stored.dimension, name);
  if (!custom && !options.set.empty() && options.set.spec != stored.set) {
    agree(build_set(options.set, stored.dimension, name).portable_spec() == stored.set, "the set",
          set.label);
  }
  if (!options.learner.empty() && !same_name(options.learner, "auto") &&
      options.learner != stored.learner) {
    agree(plan_learner(options.learner, set.geometry, std::nullopt).spec == stored.learner,
          "the learner", stored.learner);
  }
  agree(options.seed.value_or(stored.seed) == stored.seed, "the seed", std::to_string(stored.seed));
  agree(options.maximize.value_or(stored.maximize) == stored.maximize, "the goal",
        stored.maximize ? "maximize" : "minimize");
  agree(options.expire_after.value_or(stored.expire_after) == stored.expire_after, "expire_after",
        stored.expire_after > 0 ? exact(stored.expire_after) : "unset");
  agree(options.parameters.empty() || options.parameters == stored.parameters, "other",
        "parameters");
  Archive::require(stored.expire_after >= 0);
  return {stored, set.geometry, plan_learner(stored.learner, set.geometry, std::nullopt)};
}

}  // namespace rotund
