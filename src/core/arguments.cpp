#include "core/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund {

double Range::check(std::string_view name, double value) const {
  if ((open_low ? value > low : value >= low) && (open_high ? value < high : value <= high)) {
    return value;
  }
  std::vector<std::string> rules;
  if (low > -kLargest) rules.push_back((open_low ? "above " : "at least ") + exact(low));
  if (high < kLargest) rules.push_back((open_high ? "below " : "at most ") + exact(high));
  if (!std::isfinite(value) && high == kLargest) rules.emplace_back("finite");
  refuse("{}={} must be {}", name, value, rules.empty() ? "a number" : joined(rules, " and "));
}

Arguments::Arguments(Spec spec, const Kind& kind) : spec_(std::move(spec)), kind_(&kind) {
  std::vector<std::string> known;
  known.reserve(kind.keys.size());
  for (const Key& key : kind.keys) known.emplace_back(key.name);
  for (const auto& [key, value] : spec_.pairs()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    refuse("{} has no key '{}'; it takes {}", kind.name, excerpt(key),
           known.empty() ? "none" : joined(known));
  }
}

std::string Arguments::label(std::string_view key) const {
  return fmt::format("{}: {}", kind_->name, key);
}

std::string Arguments::text(std::string_view key) const {
  if (auto given = spec_.find(key)) return *std::move(given);
  const Key& declared = *std::ranges::find(kind_->keys, key, &Key::name);
  if (declared.fallback.empty()) refuse("{} needs {}=... ({})", kind_->name, key, declared.help);
  return std::string(declared.fallback);
}

double Arguments::number(std::string_view key, Range range) const {
  const std::string written = text(key);
  const auto value = parse_number(written);
  if (!value) {
    refuse("{}={} is not a number; separate keys with commas", label(key), excerpt(written));
  }
  return range.check(label(key), *value);
}

std::int64_t Arguments::count(std::string_view key, std::int64_t least, std::int64_t most) const {
  return parse_count(label(key), text(key), least, most);
}

std::string Arguments::choice(std::string_view key, const std::vector<std::string>& choices) const {
  std::string chosen = lowercase(text(key));
  if (std::ranges::find(choices, chosen) == choices.end()) {
    refuse("{}={} must be {}", label(key), excerpt(chosen), joined(choices, " or "));
  }
  return chosen;
}

double Arguments::number_or(std::string_view key, double derived, Range range) {
  const double value = has(key) ? number(key, range) : derived;
  spec_.set(key, exact(value));
  return value;
}

void refuse_kind(std::string_view family, std::string_view name,
                 const std::vector<std::string>& known) {
  refuse("unknown {} '{}'; choose from {}", family, excerpt(name), joined(known));
}

}  // namespace rotund
