#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rotund {

struct NpyHeader {
  /// Such as "<f8".
  std::string type;
  bool by_columns = false;
  std::vector<std::string> shape;
};

/// Reads the Python dict at the top of a `.npy` file, however it is spaced, quoted and ordered.
NpyHeader parse_npy_header(std::string_view text, const std::string& file);

}  // namespace rotund
