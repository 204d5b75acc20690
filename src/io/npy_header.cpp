#include "io/npy_header.hpp"

#include <algorithm>
#include <set>

#include "core/refuse.hpp"

namespace rotund {
namespace {

class Tokens {
 public:
  Tokens(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  void require(bool sound) const {
    if (!sound) refuse(ErrorCode::kDamaged, "{} has a damaged header", file_);
  }

  /// Passes `word` if it comes next.
  bool take(std::string_view word) {
    skip_blanks();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string quoted() {
    const char quote = take("'") ? '\'' : '"';
    require(quote == '\'' || take("\""));
    std::string text = cut(rest_.find(quote));
    require(take({&quote, 1}));
    return text;
  }

  std::string digits() {
    skip_blanks();
    std::string text = cut(rest_.find_first_not_of("0123456789"));
    require(!text.empty());
    take("L");  // as Python 2 wrote
    return text;
  }

  /// Calls `item` for each of a list whose last comma is optional.
  void items(std::string_view open, std::string_view close, const auto& item) {
    require(take(open));
    for (bool more = true; !take(close); more = take(",")) {
      require(more);
      item();
    }
  }

 private:
  std::string cut(std::size_t count) {
    std::string text(rest_.substr(0, count));
    rest_.remove_prefix(text.size());
    return text;
  }

  void skip_blanks() {
    for (cut(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with('#');
         cut(rest_.find_first_not_of(" \t\r\n")))
      cut(rest_.find('\n'));
  }

  std::string_view rest_;
  const std::string& file_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text, const std::string& file) {
  NpyHeader header;
  Tokens tokens(text, file);
  std::set<std::string> seen;
  tokens.items("{", "}", [&] {
    const std::string key = *seen.insert(tokens.quoted()).first;
    tokens.require(tokens.take(":"));
    if (key == "descr") {
      if (tokens.take("[") || tokens.take("("))
        refuse("{} holds records, not plain real numbers; save array.astype(float)", file);
      header.type = tokens.quoted();
    } else if (key == "fortran_order") {
      header.by_columns = tokens.take("True");
      tokens.require(header.by_columns || tokens.take("False"));
    } else {
      tokens.require(key == "shape");
      header.shape.clear();
      tokens.items("(", ")", [&] { header.shape.push_back(tokens.digits()); });
    }
  });
  tokens.require(seen.size() == 3);
  return header;
}

}  // namespace rotund
