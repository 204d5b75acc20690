#include "io/text_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rotund {

TextRows::TextRows(const std::filesystem::path& path,
                   const std::function<std::size_t(const Cells&)>& score)
    : file_(path.string()),
      reader_(path, 0),
      sample_(reader_.sample()),
      delimiter_(find_header(score)),
      splitter_(delimiter_),
      style_({}, delimiter_) {}

char TextRows::find_header(const std::function<std::size_t(const Cells&)>& score) {
  std::size_t best = 0;
  char chosen = ',';
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    CellSplitter splitter(delimiter);
    for (std::size_t k = 0; k < sample_.size(); ++k) {
      if (sample_[k].comment) continue;
      const Cells& cells = splitter.split(sample_[k].text);
      if (score(cells) <= best) continue;
      best = score(cells);
      chosen = delimiter;
      header_.assign(cells.begin(), cells.end());
      next_ = k + 1;
    }
  }
  return chosen;
}

const Cells* TextRows::next() {
  for (;;) {
    if (next_ < sample_.size()) {
      record_ = sample_[next_++];
    } else if (const std::optional<std::string_view> line = reader_.next_line()) {
      record_ = reader_.record_from(*line);
    } else {
      return nullptr;
    }
    if (record_.comment) continue;
    const Cells& cells = splitter_.split(record_.text);
    if (!std::ranges::all_of(cells, &std::string_view::empty)) return &cells;
  }
}

std::string TextRows::place() const { return fmt::format("{}, line {}", file_, record_.line); }

}  // namespace rotund
