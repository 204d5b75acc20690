#include "robust/dataset.hpp"

#include "core/arguments.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/libsvm.hpp"
#include "io/sparse_builder.hpp"
#include "io/table_builder.hpp"

namespace rotund {
namespace {

Dataset from_memory(const DataSource& data) {
  Dataset dataset{.name = data.path.empty() ? "the table of features" : data.path.string(),
                  .targets = {data.targets.begin(), data.targets.end()}};
  std::visit([&](const auto& table) { check_table(table, dataset.name); }, *data.features);
  if (const auto* table = std::get_if<Table>(&*data.features)) {
    dataset.features = robust::dense_features(*table, table->columns);
    dataset.feature_names = table->names;
  } else {
    dataset.features = robust::sparse_features(std::get<SparseTable>(*data.features));
  }
  if (data.targets.empty()) return dataset;
  if (data.targets.size() != dataset.features->rows()) {
    refuse("there are {} targets for {} rows; give one for each", data.targets.size(),
           dataset.features->rows());
  }
  check_table(Table{data.targets.size(), 1, data.targets}, "the targets");
  return dataset;
}

Dataset from_table(const DataSource& data) {
  const Table table = read_table(data.path, data.reading);
  const std::size_t columns = table.columns - (data.reading.target.empty() ? 0 : 1);
  Dataset dataset{.name = data.path.string(),
                  .features = robust::dense_features(table, columns),
                  .feature_names = table.names,
                  .levels = table.target_levels,
                  .skipped_rows = table.skipped_rows};
  if (columns == table.columns) return dataset;
  if (!table.names.empty()) dataset.feature_names.pop_back();
  dataset.targets.resize(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) dataset.targets[i] = table.row(i).back();
  return dataset;
}

Dataset from_libsvm(const DataSource& data, std::optional<int> first_index) {
  const TableOptions& reading = data.reading;
  if (!(reading.columns + reading.target + reading.delimiter + reading.decimal + reading.thousands)
           .empty() ||
      reading.header) {
    refuse_with({{"; leave out ", "target"},
                 {", ", "columns"},
                 {" and the other options for tables, or say ", "format", "table"}},
                "{} is a LIBSVM file, whose labels come first", data.path.string());
  }
  LibsvmFile file = read_libsvm(data.path, {first_index, reading.skip_missing, reading.skip_lines});
  return {.name = data.path.string(),
          .features = robust::sparse_features(file.features),
          .targets = std::move(file.labels),
          .levels = std::move(file.levels),
          .first_index = file.first_index,
          .skipped_rows = file.skipped_rows};
}

}  // namespace

std::string Dataset::label(double target) const {
  return levels.empty() ? exact(target + 0.0) : levels[static_cast<std::size_t>(target)];
}

bool holds_libsvm(const DataSource& data) {
  if (data.features) return false;
  if (data.format.empty()) return is_libsvm(data.path, data.reading.skip_lines);
  if (!same_name(data.format, "table") && !same_name(data.format, "libsvm")) {
    refuse_kind("format", data.format, {"table", "libsvm"});
  }
  return same_name(data.format, "libsvm");
}

Dataset load_dataset(const DataSource& data, std::optional<int> first_index) {
  if (data.features) return from_memory(data);
  return holds_libsvm(data) ? from_libsvm(data, first_index) : from_table(data);
}

}  // namespace rotund
