#include "rotund/services/predict.hpp"

#include <cmath>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/csv_output.hpp"
#include "io/files.hpp"
#include "robust/data/classes.hpp"
#include "robust/data/encoding.hpp"
#include "robust/grading.hpp"
#include "robust/model_checks.hpp"

namespace rotund {
namespace {

/// A LIBSVM file leaves zeros out, so it may end before the model's last feature, or after it.
void check_width(const LinearModel& model, const Dataset& dataset, Predictions& predictions) {
  const std::size_t columns = dataset.columns();
  const std::size_t known = model.column_count();
  if (!model.columns.empty() && dataset.table.rows == 0) {
    refuse("{} is sparse, but the model reads the columns of a table", dataset.name);
  }
  if (columns != known && !(dataset.first_index && (model.first_index || columns < known))) {
    refuse_with(
        {{"; choose them with ", "columns"}, {", or name a column of targets with ", "target"}},
        "{} has {} features, but the model has {}", dataset.name, columns, known);
  }
  if (columns > known) {
    predictions.warnings.push_back(
        fmt::format("features past the model's {} were not in its data, and count as 0", known));
  }
}

/// The model with its weights in the order, and of the number, of the dataset's columns.
LinearModel lined_up(const LinearModel& model, robust::Rows places, std::size_t columns) {
  LinearModel moved{.weights = Vector(model.score_count() * columns),
                    .intercept = model.intercept,
                    .intercepts = model.intercepts};
  const std::size_t known = model.feature_count();
  for (std::size_t k = 0; k < model.score_count(); ++k) {
    for (std::size_t j = 0; j < std::min(known, columns); ++j) {
      moved.weights[k * columns + (places.empty() ? j : places[j])] = model.weights[k * known + j];
    }
  }
  return moved;
}

Vector scores_for(const LinearModel& model, const Dataset& dataset, Predictions& predictions) {
  check_width(model, dataset, predictions);
  const std::vector<std::size_t> places = places_by_name(model, dataset.column_names);
  Watch unwatched;
  const robust::Workers workers{0, &unwatched};
  if (model.columns.empty() && dataset.text.empty()) {
    return scores_of(lined_up(model, places, dataset.columns()), *dataset.cells, workers);
  }
  std::vector<ModelColumn> columns = model.columns;
  columns.resize(dataset.columns());
  const Encoded encoded = encode(dataset, columns, places);
  predictions.warnings.insert(predictions.warnings.end(), encoded.warnings.begin(),
                              encoded.warnings.end());
  return scores_of(model, *encoded.features, workers);
}

void add_grades(const LinearModel& model, const Dataset& dataset, ConstSpan scores,
                Predictions& predictions) {
  Vector targets = dataset.targets;
  if (!model.classes.empty() || !dataset.levels.empty()) {
    const Labels labels = labels_of(targets, dataset.levels, "the targets");
    const LabelIndex classes(model.classes);
    Vector of_label;
    for (const std::string& label : labels.names) {
      const std::optional<std::size_t> place = classes.find(label);
      if (!place) {
        return predictions.warnings.push_back(fmt::format(
            "the model cannot predict the target '{}', so it was not graded", excerpt(label)));
      }
      of_label.push_back(target_of_class(*place, model.classes.size()));
    }
    for (std::size_t i = 0; i < targets.size(); ++i) targets[i] = of_label[labels.codes[i]];
  }
  Grades grades = grade(model, scores, {targets, dataset.weights, dataset.groups},
                        weighty_rows(dataset.rows(), dataset.weights));
  predictions.mean_loss = grades.all.loss;
  predictions.accuracy = grades.all.accuracy;
  predictions.groups = std::move(grades.groups);
}

/// A label that is a number stays one, and anything else stays text.
std::string csv_label(const std::string& label) {
  const std::optional<double> number = parse_number(label);
  return number && std::isfinite(*number) ? label : csv_text(label);
}

std::string csv_header(const LinearModel& model) {
  if (model.classes.empty()) return "prediction";
  if (model.intercepts.empty())
    return model.loss == "logistic" ? "prediction,score,probability" : "prediction,score";
  std::string header = "prediction";
  for (const std::string& label : model.classes) header += "," + csv_text("probability_" + label);
  return header;
}

/// What follows the predicted class.
std::string csv_evidence(const LinearModel& model, ConstSpan scores) {
  if (model.loss != "logistic") return fmt::format(",{}", scores[0]);
  if (scores.size() == 1) return fmt::format(",{},{}", scores[0], 1 / (1 + std::exp(-scores[0])));
  const double top = std::ranges::max(scores);
  double sum = 0;
  for (const double score : scores) sum += std::exp(score - top);
  std::string cells;
  for (const double score : scores) cells += fmt::format(",{}", std::exp(score - top) / sum);
  return cells;
}

}  // namespace

Predictions predict(const LinearModel& model, const DataSource& data) {
  check_model(model, "the model");
  if (data.impute && std::ranges::none_of(model.columns, [](const ModelColumn& column) {
        return column.fill || !column.categories.empty();
      })) {
    refuse_with({{"; fit it again with ", "missing", "impute"}},
                "the model has no means to fill in");
  }
  const Dataset dataset = load_dataset(data, &model);
  if (dataset.targets.empty() && !(dataset.groups.empty() && dataset.weights.empty())) {
    refuse_with({{"; name the true answers with ", "target"}},
                "groups and weights serve only to grade the model");
  }
  Predictions predictions{.skipped = dataset.skipped.places};
  const Vector scores = scores_for(model, dataset, predictions);
  const auto bad =
      std::ranges::find_if_not(scores, [](double score) { return std::isfinite(score); });
  if (bad != scores.end()) {
    refuse("{}, row {}: the score overflows; check the units of its features", dataset.name,
           input_row(predictions.skipped,
                     static_cast<std::size_t>(bad - scores.begin()) % dataset.rows()));
  }
  predictions.scores.resize(scores.size());
  transpose(scores, model.score_count(), predictions.scores);
  if (!predictions.skipped.empty()) {
    predictions.warnings.push_back(
        fmt::format("{} rows with a missing value have no prediction; the last column numbers the "
                    "others as the input does",
                    predictions.skipped.size()));
  }
  if (!dataset.targets.empty()) add_grades(model, dataset, scores, predictions);
  return predictions;
}

std::string to_csv(const Predictions& predictions, const LinearModel& model) {
  check_model(model, "the model");
  std::vector<std::string> labels(model.classes.size());
  std::ranges::transform(model.classes, labels.begin(), csv_label);
  const bool numbered = !predictions.skipped.empty();
  std::string text = csv_header(model) + (numbered ? ",row\n" : "\n");
  const std::size_t count = model.score_count();
  for (std::size_t i = 0; i < predictions.scores.size() / count; ++i) {
    const ConstSpan scores = ConstSpan(predictions.scores).subspan(i * count, count);
    text += labels.empty()
                ? exact(scores[0])
                : labels[predicted_class(model, scores.data(), 1)] + csv_evidence(model, scores);
    text += numbered ? fmt::format(",{}\n", input_row(predictions.skipped, i)) : "\n";
  }
  return text;
}

}  // namespace rotund
