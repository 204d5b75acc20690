#pragma once

#include "rotund/io/table.hpp"

namespace rotund {

/// By its extension.
bool is_numpy_file(const std::filesystem::path& path);

/// Reads what `numpy.save` writes for a vector (as one column) or a matrix of real numbers.
Table read_npy(const std::filesystem::path& path, const TableOptions& options);

}  // namespace rotund
