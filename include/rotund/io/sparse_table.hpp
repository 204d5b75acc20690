#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace rotund {

/// Finite numbers, most of them 0, as compressed sparse rows. Copies share the numbers.
struct SparseTable {
  std::size_t rows = 0, columns = 0;
  /// Row i has the entries from `row_starts[i]` up to `row_starts[i + 1]`.
  std::span<const std::int64_t> row_starts;
  /// The column of each entry, from 0, rising within a row.
  std::span<const std::int32_t> indices;
  std::span<const double> values;
  /// Keeps the spans alive. Null for a view of numbers that outlive the table.
  std::shared_ptr<const void> owner;
};

}  // namespace rotund
