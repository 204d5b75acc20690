#pragma once

#include "rotund/study/study_types.hpp"

namespace rotund {

/// Ranges from a table with a name, a value, a min and a max in each row, as users of SPSA keep.
std::vector<Parameter> read_parameter_table(const std::filesystem::path& path);

}  // namespace rotund
