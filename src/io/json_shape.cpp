#include "io/json_shape.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace rotund {

JsonShape::JsonShape(std::string_view text) {
  std::vector<std::size_t> open_lengths;
  char before = 0;
  for (std::size_t at = 0; at < text.size() && !too_deep; ++at) {
    const char c = text[at];
    while (c == '"' && ++at < text.size() && text[at] != '"') at += text[at] == '\\' ? 1 : 0;
    if (c == '[' || c == '{') open_lengths.push_back(0);
    if ((c == '[' || c == '{' || c == ',') && !open_lengths.empty()) {
      ++items;
      longest_list = std::max(longest_list, ++open_lengths.back());
    }
    if ((c == ']' || c == '}') && !open_lengths.empty()) open_lengths.pop_back();
    if (c == ':') ++keys;
    if (c == '+' && before == ':' && at + 1 < text.size() && text[at + 1] >= '0' &&
        text[at + 1] <= '9')
      plus_signs.push_back(at);
    if (c != ' ') before = c;
    too_deep = open_lengths.size() > limits::kNesting;
  }
}

}  // namespace rotund
