#pragma once

#include <string>
#include <vector>

#include "io/layout.hpp"

namespace rotund {

/// The columns to read, in order, with the target last. Where the options choose none, that is all
/// of them, and one that looks like an index or a date is refused.
std::vector<std::size_t> choose_columns(const Layout& layout, const TableOptions& options,
                                        const std::string& file);

/// "column 3 (name)", for messages.
std::string column_label(const Layout& layout, std::size_t column);

}  // namespace rotund
