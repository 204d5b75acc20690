#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "rotund/catalog/set_choice.hpp"

namespace rotund {

/// A setting in its own type.
using Value = std::variant<bool, std::int64_t, double, std::string>;
using NamedValues = std::vector<std::pair<std::string, Value>>;

/// It holds while the parameter `name` has one of these values.
struct Condition {
  std::string name;
  std::vector<Value> values;

  bool operator==(const Condition&) const = default;
};

/// A setting to tune: within a radius of today's value, in a range from `min` to `max`, or among
/// choices. With none of those it is fixed. docs/spaces.md has the rules.
struct Parameter {
  std::string name;
  /// Today's value. Among choices, its index.
  double value = 0;
  /// How far it may move either way. On a log scale, a factor above 1.
  double radius = 0;
  std::optional<double> min, max;
  bool log = false;
  /// If not 0, it moves from `value` in whole multiples of this.
  std::int64_t step = 0;
  /// The same for a step or a value that is not whole.
  double real_step = 0;
  /// False for a range or choices that have no value today.
  bool has_value = true;
  std::vector<Value> choices;
  /// It is left out of an ask unless all of these hold.
  std::vector<Condition> when;

  bool operator==(const Parameter&) const = default;
};

/// The parameters that an action belongs to. Null for a bare set.
using SharedParameters = std::shared_ptr<const std::vector<Parameter>>;

/// In an action, a choice is its index and a parameter that is left out is NaN. This gives each of
/// the others its name and its own type.
NamedValues named_values(const SharedParameters& space, std::span<const double> action);

enum class Aim : std::uint8_t {
  /// The least total loss on the way.
  kLive,
  /// The best recommendation when the budget ends.
  kFinal
};

/// When a file is resumed, what is left empty comes from the file, and what is given must match it.
struct StudyOptions {
  /// With parameters, the default is "lp:p=2". A custom set must be given again on resuming.
  SetChoice set;
  /// The default is "auto", which also accepts whichever learner a file has.
  std::string learner;
  std::vector<Parameter> parameters;
  std::optional<std::uint64_t> seed;
  /// Told values are rewards.
  std::optional<bool> maximize;
  /// Seconds after which an open ask is given up. By default, never.
  std::optional<double> expire_after;
  /// Makes the study durable. The file is created, or resumed if it exists.
  std::filesystem::path path;
  /// By default `kFinal` where a budget is known, and else `kLive`.
  std::optional<Aim> aim;
  /// The results that you mean to spend. It guides the learner, and stops nothing.
  std::optional<std::int64_t> budget;
  /// Linear, in the parameters' own units, such as "a + 2*b <= 4".
  std::optional<std::vector<std::string>> constraints;
};

struct Ask {
  std::int64_t id = 0;
  std::vector<double> action;
  /// It is a probe. `bmd` and `bcl` need the losses of their probes only.
  bool explore = false;
  SharedParameters space;

  NamedValues parameters() const { return named_values(space, action); }
};

struct Tell {
  std::int64_t id = 0;
  double loss = 0;
};

/// A measurement made elsewhere.
struct Measurement {
  NamedValues parameters;
  /// Nothing if these settings failed.
  std::optional<double> loss;
};

/// What became of an ask. Studies store these numbers.
enum class Fate : std::uint8_t { kOpen = 0, kTold = 1, kAbandoned = 2, kExpired = 3, kFailed = 4 };

/// Who chose an ask's settings. Studies store these numbers.
enum class Origin : std::uint8_t { kLearner = 0, kEnqueued = 1, kAdded = 2 };

/// An ask as a study remembers it.
struct PastAsk {
  std::int64_t id = 0;
  Fate fate = Fate::kOpen;
  bool explore = false;
  /// Seconds since 1970.
  double asked_at = 0;
  /// If it was told.
  std::optional<double> loss;
  Origin origin = Origin::kLearner;
  std::vector<double> action;
  SharedParameters space;

  NamedValues parameters() const { return named_values(space, action); }
};

/// The first results of a study against its latest.
struct Trend {
  enum class Verdict : std::uint8_t { kUnclear, kImproved, kWorsened };

  Verdict verdict = Verdict::kUnclear;
  std::int64_t early_count = 0, recent_count = 0;
  double early_mean = 0, recent_mean = 0;
  /// Of the difference between the means.
  double standard_error = 0;
};

struct StudyStatus {
  std::int64_t asked = 0, told = 0, pending = 0, abandoned = 0, expired = 0;
  std::vector<double> recommendation;
  /// Empty until there are results enough.
  std::optional<Trend> trend;
  /// The share of the way from the centre to the region's edge, if the set has a gauge.
  std::optional<double> reach;
  /// The recommendation presses against that edge, so a better one may lie beyond.
  bool at_edge = false;
  /// The parameters that it holds at a hard bound.
  std::vector<std::string> at_bounds;
  std::int64_t failed = 0;
  /// With noise it flatters. A bare set in memory keeps no action for it.
  std::optional<PastAsk> best_seen;
  /// At the recommendation, if the learner has an estimate.
  std::optional<double> expected_loss;
  std::string learner;
  SharedParameters space;

  NamedValues parameters() const { return named_values(space, recommendation); }
};

}  // namespace rotund
