#include "tuning/engine/definition.hpp"

namespace rotund {
namespace {

void archive_bound(Archive& archive, std::optional<double>& bound) {
  bool present = bound.has_value();
  double value = bound.value_or(0);
  archive(present, value);
  bound = present ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string Definition::name_of(std::size_t coordinate) const {
  return parameters.empty() ? "x" + std::to_string(coordinate) : parameters[coordinate].name;
}

void Definition::archive(Archive& archive) {
  archive(set, learner, dimension, seed, maximize, expire_after);
  parameters.resize(archive.count(parameters.size(), 32));
  for (Parameter& parameter : parameters) {
    archive(parameter.name, parameter.value, parameter.radius, parameter.log, parameter.step);
    archive_bound(archive, parameter.min);
    archive_bound(archive, parameter.max);
  }
}

}  // namespace rotund
