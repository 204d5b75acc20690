#include "tuning/engine/definition.hpp"

#include <algorithm>
#include <cmath>

#include "tuning/space/values.hpp"

namespace rotund {
namespace {

void archive_additions(Archive& archive, Parameter& parameter) {
  archive(parameter.real_step, parameter.has_value);
  archive_values(archive, parameter.choices);
  parameter.when.resize(archive.count(parameter.when.size(), 16));
  for (Condition& condition : parameter.when) {
    archive(condition.name);
    archive_values(archive, condition.values);
  }
}

}  // namespace

const std::vector<Guard>& Definition::guards() const {
  static const std::vector<Guard> none;
  return options.guards ? *options.guards : none;
}

std::vector<double> carried_guards(const Definition& from, std::span<const double> values,
                                   const Definition& to) {
  std::vector<double> carried;
  for (const Guard& guard : to.guards()) {
    const auto place = static_cast<std::size_t>(
        std::ranges::find(from.guards(), guard.name, &Guard::name) - from.guards().begin());
    carried.push_back(place < values.size() ? values[place] : std::nan(""));
  }
  return carried;
}

bool Definition::needs_format_2() const {
  return !options.parameters.empty() || options.aim || options.budget || first_id != 0 ||
         options.control || options.guards;
}

// An upgraded study keeps its first definition as it was, so the additions are optional.
void Definition::archive(Archive& archive) {
  double expiry = options.expire_after.value_or(0);
  archive(options.set.spec, options.learner, dimension,
          options.seed.emplace(options.seed.value_or(0)), options.maximize.emplace(maximizes()),
          expiry);
  Archive::require(expiry >= 0);
  options.expire_after = expiry > 0 ? std::optional(expiry) : std::nullopt;
  options.parameters.resize(archive.count(options.parameters.size(), 32));
  for (Parameter& parameter : options.parameters) {
    archive(parameter.name, parameter.value, parameter.radius, parameter.log, parameter.step,
            parameter.min, parameter.max);
  }
  Archive::require(options.parameters.empty() || options.parameters.size() == dimension);
  if (archive.loading() ? archive.at_end() : !needs_format_2()) return;

  std::vector<std::string> constraints = options.constraints.value_or(std::vector<std::string>());
  archive(first_id, options.aim, options.budget);
  archive.resizable(constraints);
  std::vector<Guard> kept = guards();
  archive(options.control, options.tolerance);
  kept.resize(archive.count(kept.size(), 26));
  for (Guard& guard : kept) archive(guard.name, guard.min, guard.max);
  if (!kept.empty()) options.guards = kept;
  Archive::require(control() >= 0 && control() < 1 && options.tolerance.value_or(1) > 0);
  if (!constraints.empty()) options.constraints = constraints;
  Archive::require(options.aim.value_or(Aim::kLive) <= Aim::kFinal &&
                   options.budget.value_or(1) > 0);
  for (Parameter& parameter : options.parameters) archive_additions(archive, parameter);
}

}  // namespace rotund
