#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
