#include <set>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/columns.hpp"
#include "io/csv_output.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"
#include "io/unicode.hpp"
#include "robust/data/dataset.hpp"
#include "robust/problem/units.hpp"

namespace rotund {
namespace {

std::string as_list(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += csv_quoted(name) + ',';
  return list;
}

/// Gives each column of a file its part: feature, target, weight or group.
class TableLoader {
 public:
  TableLoader(const DataSource& data, const LinearModel* model)
      : data_(data), model_(model), reading_(data.reading), dataset_{.name = data.path.string()} {
    if (model != nullptr && !is_numpy_file(data.path)) expected_ = input_names(*model);
    by_name_ = !expected_.empty() && reading_.columns.empty();
    if (by_name_) {
      reading_.columns = as_list(expected_);
      const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
      if (!reading_.header && std::ranges::any_of(expected_, is_number)) reading_.header = true;
    }
    expected_.push_back(reading_.target);
  }

  Dataset load() && {
    MixedTable read = read_mixed_table(data_.path, reading_, expected_,
                                       [&](const Layout& layout) { return plan(layout); });
    const std::size_t columns = dataset_.places.size();
    const auto labels_at = [&](std::size_t k) {
      return labels_of(column_of(read.table, k), read.levels[k], dataset_.name);
    };
    for (std::size_t k = 0; k < columns; ++k) {
      const bool declared = declared_.contains(dataset_.places[k]);
      if (declared || read.levels.contains(k)) dataset_.text[k] = {labels_at(k), declared};
    }
    for (const std::size_t k : groups_) {
      Labels labels = labels_at(k);
      if (!read.levels[k].empty()) merge_spellings(labels, declared_.contains(plans_[k].column));
      dataset_.groups = crossed(dataset_.groups, labels);
      if (!read.table.names.empty()) dataset_.group_columns.push_back(read.table.names[k]);
    }
    if (target_) {
      dataset_.targets = column_of(read.table, *target_);
      dataset_.levels = std::move(read.levels[*target_]);
      dataset_.exact_targets = declared_.contains(plans_[*target_].column);
    }
    if (weight_) dataset_.weights = column_of(read.table, *weight_);
    dataset_.column_names = std::move(read.table.names);
    if (!dataset_.column_names.empty()) dataset_.column_names.resize(columns);
    dataset_.cells = robust::dense_features(read.table, columns);
    dataset_.table = std::move(read.table);
    dataset_.skipped = std::move(read.skipped);
    return std::move(dataset_);
  }

 private:
  using Holds = ColumnPlan::Holds;
  using Gap = ColumnPlan::Gap;

  std::vector<ColumnPlan> plan(const Layout& layout) {
    const std::string& file = dataset_.name;
    dataset_.layout.names = layout.names;
    for (const std::size_t j : find_columns(layout, data_.categorical, file)) declared_.insert(j);
    const auto named = [&](const std::string& name) {
      return name.empty() ? std::nullopt : std::optional(find_column(layout, name, file));
    };
    const std::optional<std::size_t> target = named(reading_.target);
    const std::optional<std::size_t> weight = named(data_.weight_column);
    if (target && target == weight)
      refuse("{} cannot be both the target and the weight", column_label(layout, *target));
    std::vector<std::size_t> no_features = find_columns(layout, data_.dropped, file);
    for (const auto& column : {target, weight}) {
      if (column) no_features.push_back(*column);
    }
    choose_features(layout, {no_features.begin(), no_features.end()});
    for (std::size_t k = 0; k < dataset_.places.size(); ++k) plan_feature(k);

    const Gap needed = reading_.skip_missing || data_.impute ? Gap::kSkip : Gap::kRefuse;
    if (target) target_ = place_of({*target, labels_in(*target), needed, needed});
    if (weight) weight_ = place_of({*weight, Holds::kNumbers, needed, needed});
    for (const std::size_t j : find_columns(layout, group_list(layout), file)) {
      groups_.push_back(place_of({j, labels_in(j), tolerated(), tolerated()}));
    }
    return plans_;
  }

  void choose_features(const Layout& layout, const std::set<std::size_t>& no_features) {
    const std::string& file = dataset_.name;
    std::vector<std::size_t>& chosen = dataset_.places;
    chosen = find_columns(layout, reading_.columns.empty() ? ".." : reading_.columns, file);
    std::erase_if(chosen, [&](std::size_t j) { return no_features.contains(j); });
    if (chosen.empty()) refuse("{}: no column is left to be a feature", file);
    if (reading_.most_columns != 0 && chosen.size() > reading_.most_columns) {
      refuse_too_wide(file, chosen.size(), reading_.most_columns);
    }
    if (reading_.columns.empty() && (chosen.size() > 1 || !no_features.empty())) {
      std::vector<std::size_t> doubted = chosen;
      std::erase_if(doubted, [&](std::size_t j) { return declared_.contains(j); });
      dataset_.warnings = screen_features(layout, doubted, file);
    }
    if (model_ == nullptr) return;
    const auto order = places_by_name(*model_, robust::picked(layout.names, chosen));
    if (!order.empty()) chosen = robust::picked(chosen, order);
    // A name that is a number would otherwise be taken as a position.
    if (by_name_ && order.empty() && !layout.names.empty()) {
      refuse_with({{"; choose its columns with ", "columns"}},
                  "{} does not have the model's features, {}", file,
                  excerpt(joined(input_names(*model_)), 400));
    }
  }

  void plan_feature(std::size_t k) {
    const std::size_t column = dataset_.places[k];
    ColumnPlan plan{column, declared_.contains(column) ? Holds::kText : Holds::kEither,
                    data_.impute ? Gap::kKeep : Gap::kRefuse, tolerated()};
    if (model_ != nullptr) {
      const ModelColumn none;
      const ModelColumn& fitted = k < model_->columns.size() ? model_->columns[k] : none;
      // With other columns than the model's, the count is the fault to name.
      if (model_->column_count() == dataset_.places.size())
        plan.holds = fitted.categories.empty() ? Holds::kNumbers : Holds::kText;
      plan.in_numbers = fitted.fill ? Gap::kKeep : Gap::kRefuse;
      if (plan.holds == Holds::kNumbers) plan.in_text = plan.in_numbers;
    }
    if (reading_.skip_missing) plan.in_numbers = Gap::kSkip;
    plans_.push_back(plan);
  }

  /// Without groups of its own, a table is grouped as the model's was, if it can be.
  std::string group_list(const Layout& layout) const {
    if (!data_.group_columns.empty() || model_ == nullptr || !target_) return data_.group_columns;
    const auto is_there = [&](const std::string& name) {
      return std::ranges::count(layout.names, folded(name), folded) == 1;
    };
    return std::ranges::all_of(model_->group_columns, is_there) ? as_list(model_->group_columns)
                                                                : "";
  }

  Gap tolerated() const { return reading_.skip_missing ? Gap::kSkip : Gap::kKeep; }
  Holds labels_in(std::size_t column) const {
    return declared_.contains(column) ? Holds::kText : Holds::kLabels;
  }

  /// A column with several parts is read once, as the first of them wants.
  std::size_t place_of(const ColumnPlan& plan) {
    const auto found = std::ranges::find(plans_, plan.column, &ColumnPlan::column);
    const auto place = static_cast<std::size_t>(found - plans_.begin());
    if (found == plans_.end()) plans_.push_back(plan);
    return place;
  }

  const DataSource& data_;
  const LinearModel* model_;
  TableOptions reading_;
  Dataset dataset_;
  std::vector<std::string> expected_;
  bool by_name_ = false;
  std::set<std::size_t> declared_;
  std::vector<ColumnPlan> plans_;
  /// Places among the plans.
  std::optional<std::size_t> target_, weight_;
  std::vector<std::size_t> groups_;
};

}  // namespace

Dataset load_table(const DataSource& data, const LinearModel* model) {
  return TableLoader(data, model).load();
}

}  // namespace rotund
