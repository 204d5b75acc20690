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

void Definition::archive(Archive& archive) {
  double expiry = options.expire_after.value_or(0);
  archive(options.set.spec, options.learner, dimension,
          options.seed.emplace(options.seed.value_or(0)), options.maximize.emplace(maximizes()),
          expiry);
  Archive::require(expiry >= 0);
  options.expire_after = expiry > 0 ? std::optional(expiry) : std::nullopt;
  options.parameters.resize(archive.count(options.parameters.size(), 32));
  for (Parameter& parameter : options.parameters) {
    archive(parameter.name, parameter.value, parameter.radius, parameter.log, parameter.step);
    archive_bound(archive, parameter.min);
    archive_bound(archive, parameter.max);
  }
}

}  // namespace rotund
