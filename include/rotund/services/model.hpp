#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rotund {

/// A row x has the score <weights, x> + intercept, in the units of the features as they were given.
struct LinearModel {
  /// "logistic", "hinge" or "squared".
  std::string loss;
  std::vector<double> weights;
  double intercept = 0;
  /// A classifier's two labels. A score above 0 predicts the second.
  std::vector<std::string> classes;
  /// One for each weight, or none.
  std::vector<std::string> features;
  /// If it was fitted on a LIBSVM file: the index of the first weight, 0 or 1.
  std::optional<int> first_index;
};

/// docs/robust.md describes the file. Every later release reads it.
void write_model(const LinearModel& model, const std::filesystem::path& path);
LinearModel read_model(const std::filesystem::path& path);

}  // namespace rotund
