#pragma once

#include <string>
#include <vector>

#include "io/lines.hpp"

namespace rotund {

/// A line of a table, or several that a quoted cell joins.
struct Record {
  std::size_t line = 0;
  std::string text;
  bool comment = false;
};

class RecordReader {
 public:
  RecordReader(const std::filesystem::path& path, std::size_t skip_lines);

  /// Enough of the start to see the layout, even below a long preamble.
  std::vector<Record> sample();

  /// The next that is not blank, valid until the next call. Empty at the end of the file.
  std::optional<std::string_view> next_line();
  /// The record that starts with the line just read.
  Record record_from(std::string_view line);

 private:
  std::string file_;
  LineReader lines_;
  bool in_preamble_ = true;
};

}  // namespace rotund
