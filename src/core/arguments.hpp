#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/spec.hpp"

namespace rotund {

struct Key {
  std::string_view name;
  /// Empty where the key is needed, or where `help` says what its absence means.
  std::string_view fallback;
  std::string_view help;
};

/// What a spec of one kind may hold. Checks, help texts and the reference page all come from it.
struct Kind {
  std::string_view name;
  std::string_view summary;
  std::vector<Key> keys;
  std::string_view source = {};
};

/// The values that a number may take.
struct Range {
  static constexpr double kLargest = std::numeric_limits<double>::max();
  double low = -kLargest, high = kLargest;
  bool open_low = false, open_high = false;

  static constexpr Range at_least(double low) { return {.low = low}; }
  static constexpr Range above(double low) { return {.low = low, .open_low = true}; }
  static constexpr Range between(double low, double high) { return {low, high, true, true}; }
  /// Positive, with room to square it.
  static constexpr Range size() { return {1e-100, 1e100}; }

  /// Returns `value`, or refuses it under `name`.
  double check(std::string_view name, double value) const;
};

/// A spec read against its kind. It records what was chosen, so that `spec()` rebuilds the same.
class Arguments {
 public:
  Arguments(Spec spec, const Kind& kind);

  bool has(std::string_view key) const { return spec_.find(key).has_value(); }
  std::string text(std::string_view key) const;
  double number(std::string_view key, Range range = {}) const;
  std::int64_t count(std::string_view key, std::int64_t least, std::int64_t most) const;
  /// The value in lower case, which must be one of `choices`.
  std::string choice(std::string_view key, const std::vector<std::string>& choices) const;
  /// The number under `key`; where there is none, `derived` is recorded and returned.
  double number_or(std::string_view key, double derived, Range range = {});

  Spec& spec() { return spec_; }
  const Spec& spec() const { return spec_; }
  /// How a message calls a key.
  std::string label(std::string_view key) const;

 private:
  Spec spec_;
  const Kind* kind_;
};

[[noreturn]] void refuse_kind(std::string_view family, std::string_view name,
                              const std::vector<std::string>& known);

/// The entry of a catalogue whose `kind` has this name. The refusal lists the others.
template <class Entry>
const Entry& find_kind(const std::vector<Entry>& entries, std::string_view name,
                       std::string_view family) {
  std::vector<std::string> known;
  for (const Entry& entry : entries) {
    if (entry.kind.name == name) return entry;
    known.emplace_back(entry.kind.name);
  }
  refuse_kind(family, name, known);
}

template <class Entry>
std::vector<Kind> kinds_of(const std::vector<Entry>& entries) {
  std::vector<Kind> kinds;
  kinds.reserve(entries.size());
  for (const Entry& entry : entries) kinds.push_back(entry.kind);
  return kinds;
}

}  // namespace rotund
