#pragma once

#include <optional>
#include <string_view>

#include "io/layout.hpp"

namespace rotund {

/// What a column seems to hold instead of data, such as "an index". `leading` says that no column
/// of data comes before it.
std::optional<std::string_view> suspicion(const Layout& layout, std::size_t column, bool leading);

}  // namespace rotund
