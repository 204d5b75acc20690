#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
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
/// choices. With none of those it is fixed. docs/reference/space.md has the rules.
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

/// A limit on the mean of another metric than the loss.
struct Guard {
  std::string name;
  std::optional<double> min, max;

  bool operator==(const Guard&) const = default;
};

/// What a measurement gave for each guard.
using GuardValues = std::vector<std::pair<std::string, double>>;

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
  /// The share of asks, drawn at random, that are today's settings. By default none, or 0.1 with a
  /// tolerance. docs/explanation/safety.md explains these three.
  std::optional<double> control;
  /// The most that tuning may cost an ask on average, in the loss's units.
  std::optional<double> tolerance;
  std::optional<std::vector<Guard>> guards;
  /// In place of `path`: http://HOST/v1/studies/NAME on a server, or
  /// postgresql://HOST/DB?study=NAME. A study's own options have it without its password.
  std::string url;
  /// For a server; by default the variable ROTUND_TOKEN. A study's own options leave it out.
  std::string token;
};

struct AskOptions {
  /// Who will measure it. Steady differences between workers are taken out of their results.
  std::string worker;
  /// A request that repeats a key gets the same asks again, so it is safe to retry.
  std::string key;
};

struct ConfirmOptions {
  /// The most asks that it may take. By default 4,000.
  std::optional<std::int64_t> limit;
  /// It goes on until the gain is known to within this, and not only until its sign is.
  std::optional<double> precision;
  /// To confirm in place of the recommendation. Those left out have today's values.
  NamedValues parameters;
};

struct Ask {
  std::int64_t id = 0;
  std::vector<double> action;
  /// It is a probe. `bmd` and `bcl` need the losses of their probes only.
  bool explore = false;
  SharedParameters space;
  /// It is today's settings, to compare the others with.
  bool control = false;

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
  /// Any may be left out.
  GuardValues guards;
};

/// What became of an ask. Studies store these numbers.
enum class Fate : std::uint8_t { kOpen = 0, kTold = 1, kAbandoned = 2, kExpired = 3, kFailed = 4 };

/// Who chose an ask's settings. Studies store these numbers.
enum class Origin : std::uint8_t {
  kLearner = 0,
  kEnqueued = 1,
  kAdded = 2,
  kControl = 3,
  /// The two sides of a confirmation.
  kConfirmToday = 4,
  kConfirmNew = 5,
  /// The recommendation, perhaps with one parameter back at today's value, asked between the
  /// learner's own.
  kCheck = 6,
  /// Today's settings, while the study was paused.
  kPaused = 7
};

constexpr bool is_control(Origin origin) {
  return origin == Origin::kControl || origin == Origin::kConfirmToday || origin == Origin::kPaused;
}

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
  std::string worker;
  GuardValues guards;

  NamedValues parameters() const { return named_values(space, action); }
};

/// How much better than today's settings something is, in the loss's units. The interval holds at
/// 95% however often one looks, and is infinite until there are results enough.
struct Gain {
  double gain = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  std::int64_t results = 0;
  /// The mean loss of today's settings meanwhile.
  std::optional<double> today;
  /// The ask whose result lies far beyond all the others, if one does.
  std::optional<std::int64_t> outlier;
};

/// Where a confirmation stands.
struct Verdict : Gain {
  enum class State : std::uint8_t { kNone, kRunning, kBetter, kWorse, kUnclear };

  State state = State::kNone;
  /// The settings on trial.
  std::vector<double> action;
  SharedParameters space;
  /// Those that they are shown to break, which makes them worse whatever they gain.
  std::vector<std::string> broken_guards;
  /// Its asks that failed or were lost, on either side.
  std::int64_t missing = 0, missing_today = 0;
  /// The guards' means at the settings on trial.
  GuardValues guards;
  /// The space, its guards or today's settings have been changed since.
  bool outdated = false;

  NamedValues parameters() const { return named_values(space, action); }
};

struct GuardStatus : Guard {
  /// Over all that was played, and over today's settings alone.
  std::optional<double> mean, today;
  /// Today's settings are shown to break it.
  bool broken_today = false;
};

/// The first results of a study against its latest. Drift passes for a change here.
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
  /// With noise it flatters. A bare set in memory or on a server gives no action for it.
  std::optional<PastAsk> best_seen;
  /// At the recommendation, if the learner has an estimate.
  std::optional<double> expected_loss;
  std::string learner;
  SharedParameters space;
  /// For each ask, of everything played. Empty without controls.
  std::optional<Gain> so_far;
  /// Of the latest confirmation.
  Verdict verdict;
  /// The chance that the next ask is not a control.
  double tuned_share = 1;
  std::vector<GuardStatus> guards;
  /// The parameters that are shown to matter, and those that show no sign of it and so are left at
  /// today's values. Of the others it is too early to say.
  std::vector<std::string> matter, idle;
  /// Those at an edge or a bound, beyond which the evidence points.
  std::vector<std::string> widen;
  /// Those with one result, which has only set their level.
  std::int64_t new_workers = 0;
  bool paused = false;

  NamedValues parameters() const { return named_values(space, recommendation); }
};

}  // namespace rotund
