#pragma once

#include "numeric/statistics.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// A study's results by the time of asking, in eight blocks for each doubling of the id. That is
/// fine enough for the trend, and so small that opening a study does not slow down as it grows.
class TrendLog {
 public:
  void add(std::int64_t id, double loss);
  /// Welch's test of the last quarter against the first results, at the 5% level.
  std::optional<Trend> trend(bool maximize) const;
  void archive(Archive& archive) { archive.resizable(blocks_); }

 private:
  std::vector<Moments> blocks_;
};

}  // namespace rotund
