#include "rotund/services/predict.hpp"

#include <array>
#include <cmath>
#include <unordered_map>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"
#include "robust/dataset.hpp"
#include "robust/model_checks.hpp"
#include "robust/problem/loss.hpp"

namespace rotund {
namespace {

Dataset examples_for(const LinearModel& model, DataSource data) {
  const bool by_name = !model.features.empty() && !data.features && data.reading.columns.empty() &&
                       !is_numpy_file(data.path) && !holds_libsvm(data);
  if (by_name) {
    for (const std::string& name : model.features) {
      data.reading.columns += csv_quoted(name) + ',';
      if (parse_number(name) && !data.reading.header) data.reading.header = true;
    }
  }
  Dataset dataset = load_dataset(data, model.first_index);
  // A name that is a number would otherwise be taken as a position.
  if (by_name && !dataset.feature_names.empty() &&
      !std::ranges::equal(dataset.feature_names, model.features, same_name)) {
    refuse_with({{"; choose its columns with ", "columns"}},
                "{} does not have the model's features, {}", dataset.name,
                excerpt(joined(model.features), 400));
  }
  return dataset;
}

/// The model's weights in the order of `names`, if those are its features in any order.
std::optional<Vector> weights_by_name(const LinearModel& model,
                                      const std::vector<std::string>& names) {
  if (names.empty() || names.size() != model.features.size()) return std::nullopt;
  std::unordered_map<std::string, double> unclaimed;
  for (std::size_t j = 0; j < names.size(); ++j)
    unclaimed[lowercase(model.features[j])] = model.weights[j];
  Vector weights;
  for (const std::string& name : names) {
    const auto claimed = unclaimed.extract(lowercase(name));
    if (claimed.empty()) return std::nullopt;
    weights.push_back(claimed.mapped());
  }
  return weights;
}

/// A LIBSVM file leaves zeros out, so it may end before the model's last feature, or after it.
Vector weights_for(const LinearModel& model, const Dataset& dataset, Predictions& predictions) {
  const std::size_t columns = dataset.features->columns();
  const std::size_t known = model.weights.size();
  if (columns != known && !(dataset.first_index && (model.first_index || columns < known))) {
    refuse_with(
        {{"; choose them with ", "columns"}, {", or name a column of targets with ", "target"}},
        "{} has {} features, but the model has {}", dataset.name, columns, known);
  }
  if (columns > known) {
    predictions.warnings.push_back(
        fmt::format("features past the model's {} were not in its data, and count as 0", known));
  }
  Vector weights = weights_by_name(model, dataset.feature_names).value_or(model.weights);
  weights.resize(columns);
  return weights;
}

void grade(const LinearModel& model, const Dataset& dataset, Predictions& predictions) {
  const robust::Loss loss = robust::Loss::named(model.loss);
  double losses = 0;
  double right = 0;
  for (std::size_t i = 0; i < dataset.targets.size(); ++i) {
    double target = dataset.targets[i];
    if (loss.classifies() || !dataset.levels.empty()) {
      const std::string label = dataset.label(target);
      if (std::ranges::find(model.classes, label) == model.classes.end()) {
        return predictions.warnings.push_back(fmt::format(
            "the model cannot predict the target '{}', so it was not graded", excerpt(label)));
      }
      target = label == model.classes[1] ? 1 : -1;
      right += (predictions.scores[i] > 0) == (target > 0) ? 1 : 0;
    }
    losses += loss.value(predictions.scores[i], target);
  }
  const auto rows = static_cast<double>(dataset.targets.size());
  predictions.mean_loss = losses / rows;
  if (loss.classifies()) predictions.accuracy = right / rows;
}

/// A label that is a number stays one, and anything else stays text.
std::string csv_label(const std::string& label) {
  const std::optional<double> number = parse_number(label);
  return number && std::isfinite(*number) ? label : csv_text(label);
}

}  // namespace

Predictions predict(const LinearModel& model, const DataSource& data) {
  check_model(model, "the model");
  const Dataset dataset = examples_for(model, data);
  Predictions predictions{.scores = Vector(dataset.features->rows())};
  Watch unwatched;
  dataset.features->apply(weights_for(model, dataset, predictions), model.intercept,
                          predictions.scores, {0, &unwatched});
  const auto bad = std::ranges::find_if_not(predictions.scores,
                                            [](double score) { return std::isfinite(score); });
  if (bad != predictions.scores.end()) {
    refuse("{}, row {}: the score overflows; check the units of its features", dataset.name,
           bad - predictions.scores.begin() + 1);
  }
  if (dataset.skipped_rows > 0) {
    predictions.warnings.push_back(
        fmt::format("{} rows with a missing value have no prediction, so the rest do not line up "
                    "with the input",
                    dataset.skipped_rows));
  }
  if (!dataset.targets.empty()) grade(model, dataset, predictions);
  return predictions;
}

std::string to_csv(const Predictions& predictions, const LinearModel& model) {
  check_model(model, "the model");
  if (model.classes.empty()) {
    std::string text = "prediction\n";
    for (const double score : predictions.scores) text += exact(score) + '\n';
    return text;
  }
  const bool logistic = model.loss == "logistic";
  const std::array labels{csv_label(model.classes[0]), csv_label(model.classes[1])};
  std::string text = logistic ? "prediction,score,probability\n" : "prediction,score\n";
  for (const double score : predictions.scores) {
    text += fmt::format("{},{}", labels[score > 0 ? 1 : 0], score);
    text += logistic ? fmt::format(",{}\n", 1 / (1 + std::exp(-score))) : "\n";
  }
  return text;
}

}  // namespace rotund
