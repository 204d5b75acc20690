#include "rotund/io/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/cells.hpp"
#include "io/columns.hpp"
#include "io/layout.hpp"
#include "io/levels.hpp"
#include "io/npy.hpp"
#include "io/number_style.hpp"
#include "io/records.hpp"
#include "io/table_builder.hpp"

namespace rotund {
namespace {

class RowParser {
 public:
  RowParser(Layout layout, const TableOptions& options, std::string file)
      : layout_(std::move(layout)),
        options_(options),
        file_(std::move(file)),
        chosen_(choose_columns(layout_, options, file_)),
        splitter_(layout_.delimiter),
        style_(options, layout_.delimiter),
        builder_(chosen_.size()) {
    for (std::size_t j = 0; j < layout_.width && options.columns.empty(); ++j) {
      if (layout_.blank[j]) must_be_empty_.push_back(j);
    }
    text_target_ = !options.target.empty() && has_text(chosen_.back());
    std::vector<std::size_t> places(layout_.width, kUnread);
    for (std::size_t k = 0; k < chosen_.size(); ++k) places[chosen_[k]] = k;
    for (std::size_t j = 0; j < places.size(); ++j) {
      if (j == 0 || places[j - 1] == kUnread || places[j] != places[j - 1] + 1)
        runs_.push_back({.column = j, .place = places[j]});
      ++runs_.back().count;
    }
  }

  /// Takes a line of nothing but finite numbers in one sweep. Any other is left to `parse`.
  bool parse_plain(std::string_view line) {
    const char mark = style_.settled_mark(line);
    if (mark == 0 || mark == layout_.delimiter || text_target_) return false;
    const std::span<double> row = builder_.next_row();
    const bool blanks = layout_.delimiter == ' ';
    const auto skip_spaces = [&] {
      while (line.starts_with(' ')) line.remove_prefix(1);
    };
    for (const Run& run : runs_) {
      if (run.column > 0) {
        if (!line.starts_with(layout_.delimiter)) return false;
        line.remove_prefix(1);
      }
      if (run.place != kUnread) {
        const std::size_t length =
            parse_numbers(line, layout_.delimiter, mark, row.subspan(run.place, run.count));
        if (length == 0) return false;
        line.remove_prefix(length);
        continue;
      }
      skip_spaces();
      const std::string_view cell = line.substr(0, line.find(layout_.delimiter));
      if (cell.empty()
              ? blanks
              : layout_.blank[run.column] || cell.find_first_of("\"#\t") != std::string_view::npos)
        return false;
      line.remove_prefix(cell.size());
    }
    skip_spaces();
    if (line.empty()) builder_.keep_row();
    return line.empty();
  }

  void parse(const Record& record) {
    if (record.comment) return;
    const Cells& cells = splitter_.split(record.text);
    if (std::ranges::all_of(cells, &std::string_view::empty) &&
        (layout_.width > 1 || !is_quoted_nothing(record.text)))
      return;
    if (!check_width(cells, record.line)) return builder_.skip_row();
    double* const row = builder_.next_row().data();
    const std::size_t numbers = chosen_.size() - (text_target_ ? 1 : 0);
    bool complete = true;
    for (std::size_t k = 0; k < numbers; ++k) {
      const std::string_view cell = cells[chosen_[k]];
      std::optional<double> number = style_.read(cell, record.line);
      if (!number) number = truth_value(cell);
      if (number && std::isfinite(*number)) {
        row[k] = *number;
      } else {
        accept_as_missing(cell, record.line, chosen_[k]);
        complete = false;
      }
    }
    if (text_target_ && is_missing(cells[chosen_.back()])) {
      accept_as_missing(cells[chosen_.back()], record.line, chosen_.back());
      complete = false;
    }
    if (!complete) return builder_.skip_row();
    if (text_target_) row[numbers] = levels_.number_of(cells[chosen_.back()]);
    builder_.keep_row();
  }

  Table finish() {
    style_.check(file_);
    Table table = builder_.finish(file_);
    for (std::size_t k = 0; k < chosen_.size() && !layout_.names.empty(); ++k) {
      table.names.push_back(layout_.names[chosen_[k]]);
    }
    table.target_levels = levels_.labels();
    return table;
  }

 private:
  static constexpr std::size_t kUnread = -1;
  /// Columns that follow each other both in the file and in a row of the table, or one unread.
  struct Run {
    std::size_t column, place, count = 0;
  };

  bool has_text(std::size_t column) const {
    const char thousands = named_mark("thousands", options_.thousands);
    std::size_t words = 0;
    std::size_t numbers = 0;
    for (const auto& row : layout_.rows) {
      if (!is_missing(row[column])) ++(looks_numeric(row[column], thousands) ? numbers : words);
    }
    return words > numbers;
  }

  /// False for a short row that may be skipped.
  bool check_width(const Cells& cells, std::size_t line) const {
    std::size_t needed = layout_.width;
    while (needed > cells.size() && layout_.blank[needed - 1]) --needed;
    if (cells.size() < needed ||
        (cells.size() < layout_.width && std::ranges::max(chosen_) >= needed)) {
      if (options_.skip_missing) return false;
      refuse_with({{"; skip such rows with ", "missing", "skip"}},
                  "{}, line {}, {}: the row ends after {} of {} cells", file_, line,
                  column_label(layout_, cells.size()), cells.size(), layout_.width);
    }
    const auto refuse_stray = [&](std::size_t j) {
      if (j >= cells.size() || cells[j].empty()) return;
      refuse("{}, line {}, column {}: '{}' is in a column that the other rows do not have", file_,
             line, j + 1, excerpt(cells[j]));
    };
    for (std::size_t j = layout_.width; j < cells.size(); ++j) refuse_stray(j);
    std::ranges::for_each(must_be_empty_, refuse_stray);
    return true;
  }

  void accept_as_missing(std::string_view cell, std::size_t line, std::size_t column) const {
    const bool missing = is_missing(cell);
    if (missing && options_.skip_missing) return;
    const std::string place =
        fmt::format("{}, line {}, {}", file_, line, column_label(layout_, column));
    if (missing) refuse_missing(place);
    auto [cause, remedies] = explain_bad_cell(cell);
    if (builder_.rows() == 0) {
      remedies.push_back({". If the table starts lower, say ", "skip_lines", "N"});
      remedies.push_back({" or ", "header", "yes"});
    }
    refuse_with(remedies, "{}: {}", place, cause);
  }

  Layout layout_;
  const TableOptions& options_;
  std::string file_;
  std::vector<std::size_t> chosen_, must_be_empty_;
  std::vector<Run> runs_;
  CellSplitter splitter_;
  NumberStyle style_;
  TableBuilder builder_;
  bool text_target_ = false;
  Levels levels_;
};

}  // namespace

Table read_table(const std::filesystem::path& path, const TableOptions& options) {
  if (is_numpy_file(path)) return read_npy(path, options);
  RecordReader records(path, options.skip_lines);
  const std::vector<Record> sample = records.sample();
  Layout layout = find_layout(sample, options, path.string());
  const std::size_t first_data = layout.first_data;
  RowParser parser(std::move(layout), options, path.string());
  for (const Record& record : std::span(sample).subspan(first_data)) parser.parse(record);
  while (const std::optional<std::string_view> line = records.next_line()) {
    if (!parser.parse_plain(*line)) parser.parse(records.record_from(*line));
  }
  return parser.finish();
}

}  // namespace rotund
