#include "tuning/space/values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"

namespace rotund {
namespace {

/// The index of the only choice that `matches`.
std::optional<double> only_choice(const Parameter& parameter, const auto& matches) {
  std::optional<double> found;
  for (std::size_t k = 0; k < parameter.choices.size(); ++k) {
    if (!matches(parameter.choices[k])) continue;
    if (found) return std::nullopt;
    found = static_cast<double>(k);
  }
  return found;
}

}  // namespace

std::string name_of(const std::vector<Parameter>& parameters, std::size_t coordinate) {
  return parameters.empty() ? fmt::format("x{}", coordinate) : parameters[coordinate].name;
}

Value value_of(const Parameter& parameter, double setting) {
  if (!parameter.choices.empty())
    return parameter.choices[stored_index(setting, parameter.choices.size())];
  if (parameter.step == 0) return setting;
  Archive::require(std::abs(setting) < 1e18);
  return static_cast<std::int64_t>(setting);
}

NamedValues named_values(const SharedParameters& space, std::span<const double> action) {
  NamedValues values;
  for (std::size_t i = 0; space && i < space->size() && i < action.size(); ++i) {
    if (!std::isnan(action[i]))
      values.emplace_back((*space)[i].name, value_of((*space)[i], action[i]));
  }
  return values;
}

std::optional<double> setting_of(const Parameter& parameter, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  const std::optional<double> number =
      text != nullptr ? parse_number(trimmed(*text)) : number_in(value);
  if (parameter.choices.empty()) return number && std::isfinite(*number) ? number : std::nullopt;
  const std::string written = text_of(value);
  auto found = only_choice(parameter, [&](const Value& own) { return text_of(own) == written; });
  if (found) return found;
  return only_choice(parameter, [&](const Value& own) {
    return same_name(text_of(own), written) || (number && number_in(own) == number);
  });
}

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

std::string text_of(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return plain_decimal(*real);
  return std::visit([](const auto& own) { return fmt::format("{}", own); }, value);
}

void archive_values(Archive& archive, std::vector<Value>& values) {
  const std::vector<Value> blanks{false, std::int64_t{0}, 0.0, std::string()};
  values.resize(archive.count(values.size(), 2));
  for (Value& value : values) {
    auto type = static_cast<std::uint8_t>(value.index());
    archive(type);
    if (archive.loading()) value = blanks[stored_index(type, blanks.size())];
    std::visit([&](auto& own) { archive(own); }, value);
  }
}

}  // namespace rotund
