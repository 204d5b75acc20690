#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rotund/services/data_source.hpp"
#include "rotund/services/model.hpp"

namespace rotund {

struct Predictions {
  std::vector<double> scores;
  /// If the data has targets. Accuracy is for classifiers.
  std::optional<double> mean_loss, accuracy;
  std::vector<std::string> warnings;
};

/// A table's columns are matched to the model's features by name. Those that `data` chooses
/// are taken in order if their names are not the model's.
Predictions predict(const LinearModel& model, const DataSource& data);

/// The prediction for each row as CSV, with a classifier's score and, for the logistic loss, the
/// probability of its second class.
std::string to_csv(const Predictions& predictions, const LinearModel& model);

}  // namespace rotund
