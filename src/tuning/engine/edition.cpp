#include "tuning/engine/edition.hpp"

#include <algorithm>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "learners/learner_kinds.hpp"
#include "sets/set_kinds.hpp"
#include "tuning/engine/tuner_kinds.hpp"
#include "tuning/space/parameter_rules.hpp"

namespace rotund {
namespace {

constexpr std::string_view kOrigin = "the list of parameters with a radius";
constexpr double kUsualControl = 0.1;

std::size_t count_radii(const StudyOptions& options) {
  return static_cast<std::size_t>(std::ranges::count_if(
      options.parameters, [](const Parameter& parameter) { return parameter.radius != 0; }));
}

/// 0 if it has no set.
std::size_t set_dimension(const Definition& definition) {
  return definition.options.parameters.empty() ? definition.dimension
                                               : count_radii(definition.options);
}

/// A stored spec holds its tables inline. One that named a file would make us read it.
void require_inline(const std::string& text) {
  const Spec spec(text);
  for (const auto& [key, value] : spec.pairs()) {
    Archive::require(parse_number(value) || (value.starts_with('[') && value.ends_with(']')));
  }
}

Edition built(Definition definition, const GeometryPtr& set) {
  const StudyOptions& options = definition.options;
  const std::vector<std::string> constraints =
      options.constraints.value_or(std::vector<std::string>());
  Edition edition;
  if (!options.parameters.empty()) {
    edition.space = std::make_unique<Space>(options.parameters, constraints, set);
  } else if (!constraints.empty()) {
    refuse("constraints need named parameters");
  }
  auto [tuner, spec] = build_tuner(options, edition.space.get(), set);
  definition.options.learner = spec;
  edition.definition = std::move(definition);
  edition.tuner = std::move(tuner);
  edition.set = set;
  if (edition.definition.control() > 0) edition.require_today("a control");
  return edition;
}

}  // namespace

Vector Edition::today() const { return space ? space->start() : set->centre(); }

const Parameter* Edition::without_today() const {
  const std::vector<Parameter>& parameters = definition.options.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].has_value && !std::isnan(space->start()[i])) return &parameters[i];
  }
  return nullptr;
}

void Edition::require_today(std::string_view purpose) const {
  if (const Parameter* lacking = without_today())
    refuse("{} needs today's settings to compare with; give {} its value", purpose,
           excerpt(lacking->name));
}

Edition new_edition(const StudyOptions& options) {
  std::ranges::for_each(options.parameters, check_parameter);
  Definition definition{options, options.parameters.size()};
  StudyOptions& chosen = definition.options;
  chosen.seed = options.seed.value_or(0);
  chosen.maximize = definition.maximizes();
  if (chosen.constraints && chosen.constraints->empty()) chosen.constraints.reset();
  if (chosen.guards && chosen.guards->empty()) chosen.guards.reset();
  if (chosen.tolerance && !chosen.control) chosen.control = kUsualControl;
  if (chosen.tolerance && chosen.control == 0)
    refuse("a tolerance needs controls to measure the cost against; set control above 0");
  const std::size_t radii = count_radii(options);
  GeometryPtr set;
  if (options.parameters.empty() || radii > 0) {
    const BuiltSet made =
        build_set(options.set.empty() && radii > 0 ? SetChoice("lp:p=2") : options.set,
                  radii > 0 ? std::optional(radii) : std::nullopt, kOrigin);
    set = made.geometry;
    chosen.set.spec = made.portable_spec();
    if (radii == 0) definition.dimension = set->dimension();
  } else if (!options.set.empty()) {
    refuse(
        "the set shapes the region of the parameters with a radius, and none has one; leave it "
        "out");
  }
  const auto is_fixed = [](const Parameter& parameter) {
    return parameter.radius == 0 && !parameter.min && parameter.choices.size() < 2;
  };
  if (!options.parameters.empty() && std::ranges::all_of(options.parameters, is_fixed))
    refuse(
        "every parameter is fixed; one that is to be tuned needs radius, or min and max, or "
        "choices");
  return built(std::move(definition), set);
}

Edition stored_edition(Definition stored, const std::shared_ptr<const ActionSet>& custom) {
  SetChoice& choice = stored.options.set;
  GeometryPtr set;
  if (const std::size_t dimension = set_dimension(stored);
      dimension > 0 || stored.options.parameters.empty()) {
    if (choice.spec.empty() && !custom)
      refuse("the study was made with a custom set; open it from C++ or Python, with that set");
    choice.spec.empty() ? void(choice.custom = custom) : require_inline(choice.spec);
    set = build_set(choice, dimension, "the study").geometry;
  }
  return built(std::move(stored), set);
}

bool same_space(const StudyOptions& one, const StudyOptions& other) {
  return one.parameters == other.parameters && one.guards == other.guards &&
         one.constraints == other.constraints && one.set.spec == other.set.spec;
}

StudyOptions changed_options(StudyOptions current, const StudyOptions& given) {
  if (given.maximize.value_or(*current.maximize) != *current.maximize)
    refuse(ErrorCode::kConflict,
           "a study's goal cannot change, as its results would mean the opposite");
  if (!given.parameters.empty()) {
    const bool resized = current.parameters.empty() || count_radii(given) != count_radii(current);
    current.parameters = given.parameters;
    if (count_radii(given) == 0) current.set = {};
    if (resized && !current.set.spec.empty()) {
      Spec spec(current.set.spec);
      spec.erase("n");
      current.set.spec = spec.text();
    }
  }
  if (!given.set.empty()) current.set = given.set;
  if (!given.learner.empty() || is_a_default(current.learner)) current.learner = given.learner;
  if (given.seed) current.seed = given.seed;
  if (given.expire_after) current.expire_after = given.expire_after;
  if (given.aim) current.aim = given.aim;
  if (given.budget) current.budget = given.budget;
  if (given.constraints) current.constraints = given.constraints;
  if (given.control || (given.tolerance && current.control == 0)) current.control = given.control;
  if (given.control == 0) current.tolerance.reset();
  if (given.tolerance) current.tolerance = given.tolerance;
  if (given.guards) current.guards = given.guards;
  return current;
}

StudyOptions spelt_like(StudyOptions given, const Definition& stored) {
  const StudyOptions& kept = stored.options;
  const std::size_t dimension = set_dimension(stored);
  if (given.constraints && given.constraints->empty() && !kept.constraints)
    given.constraints.reset();
  if (given.guards && given.guards->empty() && !kept.guards) given.guards.reset();
  if (same_name(given.learner, "auto")) given.learner.clear();
  if (same_name(given.learner, kept.learner)) given.learner = kept.learner;
  if (dimension == 0) return given;
  if (!given.set.empty() && given.set.spec != kept.set.spec) {
    const BuiltSet set = build_set(given.set, dimension, "the study");
    given.set.spec = given.set.custom ? set.label : set.portable_spec();
  }
  if (!given.learner.empty() && given.learner != kept.learner && !is_a_default(given.learner)) {
    const SetChoice set = kept.set.spec.empty() ? given.set : SetChoice(kept.set.spec);
    given.learner =
        plan_learner(given.learner, build_set(set, dimension).geometry, std::nullopt).spec;
  }
  return given;
}

}  // namespace rotund
