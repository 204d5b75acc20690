#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace rotund {

/// What a glance at JSON text shows, so that a huge or deep value is refused before it is built.
struct JsonShape {
  explicit JsonShape(std::string_view text);

  /// If so, the rest is not counted.
  bool too_deep = false;
  std::size_t items = 0, keys = 0, longest_list = 0;
  /// Where a number starts with a plus sign, which JSON itself does not allow.
  std::vector<std::size_t> plus_signs;
};

}  // namespace rotund
