#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rotund/core/progress.hpp"
#include "rotund/services/data_source.hpp"
#include "rotund/services/model.hpp"

namespace rotund {

/// Minimise the worst reweighted mean loss, plus l2 |weights|^2 / 2. See docs/robust.md.
struct FitOptions {
  DataSource data;
  /// "logistic" or "hinge" for any two labels, or "squared".
  std::string loss = "logistic";
  /// The spec of the reweightings that are allowed.
  std::string ambiguity = "chi2:rho=0.1";
  double l2 = 0.01;
  /// "free", "penalized" like a weight, or "none".
  std::string intercept = "free";
  /// Penalise as if each feature had variance 1 and, with an intercept, mean 0.
  bool standardize = false;
  std::string solver = "auto";
  /// The gap to reach. By default, a millionth of the objective.
  std::optional<double> tolerance;
  std::uint64_t seed = 0;
  /// 0 for all cores. It never changes a result.
  int threads = 0;
  Progress progress;
};

/// The robustness past which a classifier's exact optimum is 0.
struct CollapseThreshold {
  /// "alpha", at or below `value`; or "rho", at or above it.
  std::string key;
  double value = 0;
};

struct FitCheckpoint {
  double passes = 0, seconds = 0, objective = 0, gap = 0;
};

struct FitSummary {
  LinearModel model;
  double objective = 0;
  /// The optimum is at least `objective - gap`, whichever solver ran and however it ended.
  double gap = 0;
  double tolerance = 0;
  /// The worst case for the model, to within the gap: one for each row, adding up to 1.
  std::vector<double> row_weights;
  /// Set if the model has collapsed.
  std::optional<CollapseThreshold> collapse;
  /// Sentences to show the user: the solver stopped short, or the model is a constant.
  std::vector<std::string> warnings;
  /// The method that ran, which is never "auto".
  std::string solver;
  /// Rows read, over the number of rows.
  double passes = 0;
  std::size_t skipped_rows = 0;
  std::vector<FitCheckpoint> history;

  bool converged() const { return gap <= tolerance; }
  /// At most `count` rows, from 0, that have more than an even weight. The heaviest come first.
  std::vector<std::size_t> hardest_rows(std::size_t count) const;
};

FitSummary fit(const FitOptions& options);

/// The history, as CSV.
void write_curve(const FitSummary& summary, const std::filesystem::path& path);
/// The weight of each row, as CSV.
void write_row_weights(const FitSummary& summary, const std::filesystem::path& path);

}  // namespace rotund
