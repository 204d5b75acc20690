#include "rotund/io/records.hpp"

#include <algorithm>
#include <array>

#include "rotund/core/refuse.hpp"
#include "rotund/core/text.hpp"
#include "rotund/io/cells.hpp"

namespace rotund {
namespace {

bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::array kErrors{"#N/A",  "#CALC!", "#DIV/0!", "#NAME?", "#NULL!",
                               "#NUM!", "#REF!",  "#SPILL!", "#VALUE!"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

/// Like "#2 seed,0.1,0.3", where the mark belongs to the first cell.
bool is_labelled_row(std::string_view line) {
  constexpr std::string_view kDelimiters = ",;|\t";
  if (line.starts_with("# ") || line.starts_with("## ")) return false;
  for (std::size_t at = line.find_first_of(kDelimiters); at != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(kDelimiters, at + 1);
    if (looks_numeric(unquoted(line.substr(at + 1, end - at - 1)))) return true;
    at = end;
  }
  return false;
}

}  // namespace

RecordReader::RecordReader(const std::filesystem::path& path, std::size_t skip_lines)
    : file_(path.string()), lines_(path) {
  while (lines_.number() < skip_lines && lines_.next()) {
  }
}

std::optional<std::string_view> RecordReader::next_line() {
  std::optional<std::string_view> line = lines_.next();
  while (line && trimmed(*line).empty()) line = lines_.next();
  return line;
}

Record RecordReader::record_from(std::string_view line) {
  constexpr std::size_t kMostLinesInCell = 100;
  const std::string_view bare = trimmed(line);
  Record record{lines_.number(), std::string(line),
                bare.starts_with('#') && !starts_with_spreadsheet_error(bare) &&
                    (in_preamble_ || !is_labelled_row(bare))};
  in_preamble_ = in_preamble_ && record.comment;
  while (!record.comment && ends_inside_quotes(record.text)) {
    const std::optional<std::string_view> more = lines_.next();
    if (!more || lines_.number() > record.line + kMostLinesInCell) {
      refuse("{}, line {}: a quote is never closed", file_, record.line);
    }
    record.text.append(" ").append(*more);
  }
  return record;
}

std::vector<Record> RecordReader::sample() {
  std::vector<Record> records;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  // Ten rows show an index, and three a header.
  while (rows < 3 || (rows < 10 && bytes < 8 << 20) || (rows < 100 && bytes < 1 << 20)) {
    const std::optional<std::string_view> line = next_line();
    if (!line) break;
    Record record = record_from(*line);
    const bool empty = record.text.find_first_not_of(",;|\"\t ") == std::string::npos;
    if (empty && !is_quoted_nothing(record.text)) continue;
    if (record.comment && !records.empty() && records.back().comment) records.pop_back();
    rows += record.comment ? 0 : 1;
    bytes += record.text.size();
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace rotund
