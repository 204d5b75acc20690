#include "robust/data/encoding.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/cells.hpp"
#include "io/sparse_builder.hpp"
#include "robust/data/text_screen.hpp"

namespace rotund {
namespace {

constexpr double kNothing = std::numeric_limits<double>::quiet_NaN();

/// One of a dataset's columns, as numbers or as the places of categories. NaN is neither.
class ColumnView {
 public:
  ColumnView(const Dataset& dataset, std::size_t column, const std::vector<std::string>& categories)
      : table_(dataset.table), column_(column) {
    if (const auto text = dataset.text.find(column); text != dataset.text.end()) {
      labels_ = text->second.labels;
    } else if (!categories.empty()) {
      labels_ = labels_of(column_of(table_, column), {}, dataset.name);
    }
    const LabelIndex index(categories);
    for (const std::string& name : labels_.names) {
      if (!categories.empty()) {
        const std::optional<std::size_t> place = index.find(name);
        of_label_.push_back(place ? static_cast<double>(*place) : kNothing);
        continue;
      }
      const double number = parse_number(name).value_or(truth_value(name).value_or(kNothing));
      if (!std::isfinite(number) && !name.empty()) {
        refuse("{}, {}: '{}' is not a finite number", dataset.name, dataset.column_label(column),
               excerpt(name));
      }
      of_label_.push_back(number);
    }
  }

  double at(std::size_t row) const {
    return labels_.empty() ? table_.row(row)[column_] : of_label_[labels_.codes[row]];
  }
  const Labels& labels() const { return labels_; }

 private:
  const Table& table_;
  std::size_t column_;
  Labels labels_;
  Vector of_label_;
};

[[noreturn]] void refuse_empty_column(const Dataset& dataset, std::size_t column) {
  refuse("{}: {} has no value to train on; drop it", dataset.name, dataset.column_label(column));
}

double mean_of(const Dataset& dataset, std::size_t column, robust::Rows rows) {
  const ColumnView view(dataset, column, {});
  double mass = 0;
  double mean = 0;
  for (const std::size_t i : rows) {
    if (std::isnan(view.at(i))) continue;
    const double weight = dataset.weights.empty() ? 1 : dataset.weights[i];
    mass += weight;
    mean += (view.at(i) - mean) * (weight / mass);
  }
  if (mass == 0) refuse_empty_column(dataset, column);
  return mean;
}

class Encoder {
 public:
  Encoder(const Dataset& dataset, const std::vector<ModelColumn>& columns, robust::Rows places)
      : dataset_(dataset), columns_(columns), gaps_(columns.size()) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      places_.push_back(places.empty() ? k : places[k]);
      views_.emplace_back(dataset, places_[k], columns[k].categories);
      width_ += columns[k].feature_count();
    }
    if (width_ > limits::kDimension) {
      refuse("{} is past the limit of {} features", dataset.name, readable(limits::kDimension));
    }
  }

  robust::FeaturesPtr features() {
    if (width_ <= 2 * columns_.size()) {
      Matrix dense(dataset_.rows(), width_);
      for (std::size_t i = 0; i < dense.rows; ++i)
        visit(i, [&](std::size_t j, double x) { dense(i, j) = x; });
      return robust::dense_features(std::move(dense));
    }
    SparseBuilder sparse;
    sparse.indices.reserve(dataset_.rows() * columns_.size());
    sparse.values.reserve(dataset_.rows() * columns_.size());
    for (std::size_t i = 0; i < dataset_.rows(); ++i) {
      visit(i, [&](std::size_t j, double x) { sparse.add(j, x); });
      sparse.end_row();
    }
    return robust::sparse_features(std::move(sparse).finish(width_));
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> found;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const auto [rows, first] = gaps_[k];
      if (rows == 0) continue;
      const std::string start = fmt::format(
          "{} has {} in {} of {} rows", dataset_.column_label(places_[k]),
          columns_[k].fill ? "no value" : "a category that the model never saw",
          readable(static_cast<double>(rows)), readable(static_cast<double>(dataset_.rows())));
      const std::optional<double> fill = columns_[k].fill;
      found.push_back(fill
                          ? fmt::format("{}, and counts as its mean in training, {}, there", start,
                                        readable(*fill))
                          : fmt::format("{}, such as '{}', and adds nothing to their scores", start,
                                        excerpt(shown_label(views_[k].labels().of(first)))));
    }
    return found;
  }

 private:
  struct Gaps {
    std::size_t rows = 0, first = 0;
  };

  template <class Visitor>
  void visit(std::size_t row, const Visitor& visitor) {
    std::size_t feature = 0;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const ModelColumn& column = columns_[k];
      double value = views_[k].at(row);
      if (std::isnan(value) && gaps_[k].rows++ == 0) gaps_[k].first = row;
      if (!column.categories.empty()) {
        if (!std::isnan(value)) visitor(feature + static_cast<std::size_t>(value), 1.0);
        feature += column.categories.size();
        continue;
      }
      if (std::isnan(value)) value = fill(k, row);
      if (value != 0) visitor(feature, value);
      ++feature;
    }
  }

  double fill(std::size_t k, std::size_t row) const {
    if (const std::optional<double> mean = columns_[k].fill) return *mean;
    refuse_with({{"; drop such rows, or fit with ", "missing", "impute"}},
                "{}, row {}, {}: the value is missing", dataset_.name,
                input_row(dataset_.skipped.places, row), dataset_.column_label(places_[k]));
  }

  const Dataset& dataset_;
  const std::vector<ModelColumn>& columns_;
  std::vector<std::size_t> places_;
  std::vector<ColumnView> views_;
  std::vector<Gaps> gaps_;
  std::size_t width_ = 0;
};

}  // namespace

std::vector<ModelColumn> learn_columns(const Dataset& dataset, robust::Rows training, bool impute) {
  if (dataset.table.rows == 0) return {};
  // A column that was never given a value has been let through as possible text.
  for (std::size_t j = 0; j < dataset.columns() && !dataset.places.empty(); ++j) {
    if (!impute && !dataset.text.contains(j) && std::isnan(dataset.table.row(0)[j]))
      refuse_empty_column(dataset, j);
  }
  if (dataset.text.empty() && !impute) return {};
  std::vector<ModelColumn> columns(dataset.columns());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!dataset.column_names.empty()) columns[j].name = dataset.column_names[j];
    const auto text = dataset.text.find(j);
    if (text != dataset.text.end() && !holds_numbers(text->second)) {
      columns[j].categories = text->second.labels.subset(training).names;
    } else if (impute) {
      columns[j].fill = mean_of(dataset, j, training);
    }
  }
  return columns;
}

std::vector<std::string> feature_names(const std::vector<ModelColumn>& columns) {
  std::vector<std::string> names;
  for (const ModelColumn& column : columns) {
    if (column.name.empty()) return {};
    if (column.categories.empty()) names.push_back(column.name);
    for (const std::string& category : column.categories)
      names.push_back(column.name + "=" + shown_label(category));
  }
  return names;
}

Encoded encode(const Dataset& dataset, const std::vector<ModelColumn>& columns,
               robust::Rows places) {
  Encoder encoder(dataset, columns, places);
  robust::FeaturesPtr features = encoder.features();
  return {std::move(features), encoder.warnings()};
}

}  // namespace rotund
