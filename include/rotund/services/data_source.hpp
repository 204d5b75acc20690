#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "rotund/io/sparse_table.hpp"
#include "rotund/io/table.hpp"

namespace rotund {

/// Rows of features, from a file or from memory.
struct DataSource {
  /// A table or a LIBSVM file. With `features`, only a name for them.
  std::filesystem::path path;
  /// "table" or "libsvm". If empty, it is worked out from the file.
  std::string format;
  /// How to read the path. For a table, `reading.target` names the column of targets.
  TableOptions reading;
  std::optional<std::variant<Table, SparseTable>> features;
  /// With `features`: one for each row.
  std::span<const double> targets;
};

}  // namespace rotund
