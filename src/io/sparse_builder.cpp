#include "io/sparse_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/limits.hpp"
#include "core/refuse.hpp"

namespace rotund {

SparseTable SparseBuilder::finish(std::size_t columns) && {
  const auto kept = std::make_shared<const SparseBuilder>(std::move(*this));
  return {
      kept->row_starts.size() - 1, columns, kept->row_starts, kept->indices, kept->values, kept};
}

void check_table(const SparseTable& table, const std::string& name) {
  if (table.rows == 0 || table.columns == 0) refuse("{} has no rows or no columns", name);
  if (table.columns > limits::kDimension) {
    refuse("{} has {} columns, past the limit of {}", name, table.columns, limits::kDimension);
  }
  const auto starts = table.row_starts;
  if (starts.empty() || starts.size() - 1 != table.rows || starts.front() != 0 ||
      !std::ranges::is_sorted(starts) || starts.back() != std::ssize(table.values) ||
      table.indices.size() != table.values.size()) {
    refuse("{}: row_starts must rise from 0 to the number of values, in one step for each row",
           name);
  }
  for (std::size_t i = 0; i < table.rows; ++i) {
    std::int64_t before = -1;
    for (auto k = static_cast<std::size_t>(starts[i]); std::cmp_less(k, starts[i + 1]); ++k) {
      const std::int64_t column = table.indices[k];
      if (column <= before || std::cmp_greater_equal(column, table.columns)) {
        refuse("{}, row {} (from 1): the indices must rise, from 0 to at most {}", name, i + 1,
               table.columns - 1);
      }
      if (!std::isfinite(table.values[k])) {
        refuse("{}, row {}, column {} (from 1): {} is missing or not finite", name, i + 1,
               column + 1, table.values[k]);
      }
      before = column;
    }
  }
}

}  // namespace rotund
