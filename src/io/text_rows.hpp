#pragma once

#include <functional>

#include "io/cells.hpp"
#include "io/number_style.hpp"
#include "io/records.hpp"

namespace rotund {

/// Reads a table whose cells may be any text, and whose header the caller knows when it sees it.
class TextRows {
 public:
  /// The header is the first row that `score` rates highest, under the delimiter that makes it so.
  /// Nothing scores 0.
  TextRows(const std::filesystem::path& path,
           const std::function<std::size_t(const Cells&)>& score);

  /// Empty if no row scored.
  const std::vector<std::string>& header() const { return header_; }
  /// Makes the header a row again, for a table that turns out to have none.
  void start_at_header() { --next_; }

  /// The next row that is not empty or a comment, valid until the next call. Null at the end.
  const Cells* next();
  /// "file, line 3"
  std::string place() const;
  /// Of a cell of this row, in the file's own style.
  std::optional<double> number(std::string_view cell) { return style_.read(cell, record_.line); }
  /// Refuses a file whose numbers were ambiguous.
  void finish() const { style_.check(file_); }

 private:
  char find_header(const std::function<std::size_t(const Cells&)>& score);

  std::string file_;
  RecordReader reader_;
  std::vector<Record> sample_;
  std::size_t next_ = 0;
  std::vector<std::string> header_;
  char delimiter_;
  CellSplitter splitter_;
  NumberStyle style_;
  Record record_;
};

}  // namespace rotund
