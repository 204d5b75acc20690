#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rotund/catalog/set_choice.hpp"

namespace rotund {

/// A setting to tune, and the region around today's value in which to look.
struct Parameter {
  std::string name;
  double value = 0;
  /// How far it may move either way. On a log scale, a factor above 1.
  double radius = 0;
  std::optional<double> min, max;
  bool log = false;
  /// If not 0, it moves from `value` in whole multiples of this.
  std::int64_t step = 0;

  bool operator==(const Parameter&) const = default;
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
};

struct Ask {
  std::int64_t id = 0;
  std::vector<double> action;
  /// It is a probe. `bmd` and `bcl` need the losses of their probes only.
  bool explore = false;
};

struct Tell {
  std::int64_t id = 0;
  double loss = 0;
};

/// What became of an ask. Studies store these numbers.
enum class Fate : std::uint8_t { kOpen = 0, kTold = 1, kAbandoned = 2, kExpired = 3 };

/// An ask as a study remembers it.
struct PastAsk {
  std::int64_t id = 0;
  Fate fate = Fate::kOpen;
  bool explore = false;
  /// Seconds since 1970.
  double asked_at = 0;
  /// If it was told.
  std::optional<double> loss;
  std::vector<double> action;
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
};

}  // namespace rotund
