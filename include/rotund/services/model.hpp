#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rotund {

/// How a column of a table becomes features.
struct ModelColumn {
  std::string name;
  /// For text: a feature for each, which is 1 or 0. The empty one stands for a missing value.
  std::vector<std::string> categories;
  /// For a number: what stands in for a missing one.
  std::optional<double> fill;

  std::size_t feature_count() const { return categories.empty() ? 1 : categories.size(); }
};

/// A row x has the score <weights, x> + intercept, in the units of the features as they were given.
/// With more than two classes it has a score for each, and the largest predicts.
struct LinearModel {
  /// "logistic", "hinge" or "squared".
  std::string loss;
  /// With more than two classes, those of one class after another.
  std::vector<double> weights;
  double intercept = 0;
  /// A classifier's labels. Of two, a score above 0 predicts the second.
  std::vector<std::string> classes;
  /// One for each feature, or none.
  std::vector<std::string> features;
  /// If it was fitted on a LIBSVM file: the index of the first weight, 0 or 1.
  std::optional<int> first_index;
  /// With more than two classes: one for each, in place of `intercept`.
  std::vector<double> intercepts;
  /// Empty if each column is one feature, which cannot be missing.
  std::vector<ModelColumn> columns;
  /// The names of the columns that it was grouped by, for `predict` to report on.
  std::vector<std::string> group_columns;

  /// Of a row.
  std::size_t score_count() const { return intercepts.empty() ? 1 : intercepts.size(); }
  std::size_t feature_count() const { return weights.size() / score_count(); }
  /// Of a table that it reads.
  std::size_t column_count() const { return columns.empty() ? feature_count() : columns.size(); }
};

/// docs/reference/formats.md describes the file. Every later release reads it.
void write_model(const LinearModel& model, const std::filesystem::path& path);
LinearModel read_model(const std::filesystem::path& path);

}  // namespace rotund
