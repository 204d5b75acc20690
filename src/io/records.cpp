#include "io/records.hpp"

#include <algorithm>
#include <array>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/cells.hpp"

namespace rotund {
namespace {

bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::array kErrors{"#N/A",  "#CALC!", "#DIV/0!", "#NAME?", "#NULL!",
                               "#NUM!", "#REF!",  "#SPILL!", "#VALUE!"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

bool starts_with_numbered_label(std::string_view line) {
  return line.size() > 1 && line[1] >= '0' && line[1] <= '9';
}

/// Like "#2 seed,0.1,0.3" or "#NV;#NV", where the mark belongs to the first cell.
bool is_labelled_row(std::string_view line) {
  const std::string_view delimiters = starts_with_numbered_label(line) ? ",;|\t " : ",;|\t";
  if (line.starts_with("# ") || line.starts_with("## ")) return false;
  for (std::size_t at = line.find_first_of(delimiters); at != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(delimiters, at + 1);
    const std::string_view cell = line.substr(at + 1, end - at - 1);
    if (cell.starts_with('#') || looks_numeric(unquoted(cell))) return true;
    at = end;
  }
  return false;
}

bool is_comment(std::string_view line, bool in_preamble) {
  if (!line.starts_with('#') || starts_with_spreadsheet_error(line)) return false;
  // Tools start their files with settings such as "#seed,4".
  return (in_preamble && !starts_with_numbered_label(line)) || !is_labelled_row(line);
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
  Record record{lines_.number(), std::string(line), is_comment(trimmed(line), in_preamble_)};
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
