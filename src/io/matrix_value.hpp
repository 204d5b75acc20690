#pragma once

#include <string>
#include <string_view>

#include "numeric/matrix.hpp"
#include "rotund/io/table.hpp"

namespace rotund {

/// The value of a spec's key as a matrix: a number, a list [1,2] (one row), a list of rows
/// [[1,2],[3,4]], or the path of a table. Refusals call it `name`.
Matrix read_matrix_value(std::string_view name, std::string_view value,
                         const TableOptions& options = {});

bool is_path_value(std::string_view value);

/// A list that `read_matrix_value` reads back exactly.
std::string matrix_literal(const Matrix& matrix);

}  // namespace rotund
