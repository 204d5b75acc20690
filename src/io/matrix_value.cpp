#include "io/matrix_value.hpp"

#include <cmath>
#include <iterator>

#include "core/interrupt.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund {
namespace {

void append_row(std::string_view name, std::string_view row, Matrix& matrix) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  Interruptible::check_working();
  const std::size_t before = matrix.values.size();
  for (std::size_t at = row.find_first_not_of(kSeparators); at != std::string_view::npos;) {
    const std::size_t end = row.find_first_of(kSeparators, at);
    const std::string_view item = row.substr(at, end - at);
    const double number = parse_number(item).value_or(std::nan(""));
    if (!std::isfinite(number)) refuse("{}: '{}' is not a finite number", name, excerpt(item));
    matrix.values.push_back(number);
    at = row.find_first_not_of(kSeparators, end);
  }
  const std::size_t length = matrix.values.size() - before;
  if (length == 0) refuse("{} has an empty list", name);
  if (++matrix.rows == 1) matrix.columns = length;
  if (length != matrix.columns) {
    refuse("{}: row {} has {} numbers, but the first has {}", name, matrix.rows, length,
           matrix.columns);
  }
}

}  // namespace

bool is_path_value(std::string_view value) {
  return !parse_number(value) && !(value.starts_with('[') && value.ends_with(']'));
}

Matrix read_matrix_value(std::string_view name, std::string_view value,
                         const TableOptions& options) {
  if (is_path_value(value)) {
    const Table table = read_table(value, options);
    return {table.rows, table.columns, table.values};
  }
  if (!options.columns.empty()) refuse("{} is no file, so columns= has nothing to choose", name);
  Matrix matrix;
  if (parse_number(value)) {
    append_row(name, value, matrix);
    return matrix;
  }
  std::string_view rest = trimmed(value.substr(1, value.size() - 2));
  if (!rest.starts_with('[')) {
    append_row(name, rest, matrix);
    return matrix;
  }
  while (!rest.empty()) {
    const std::size_t end = rest.find(']');
    if (!rest.starts_with('[') || end == std::string_view::npos) {
      refuse("{}: expected a row such as [1,2] at '{}'", name, excerpt(rest, 20));
    }
    append_row(name, rest.substr(1, end - 1), matrix);
    rest = trimmed(rest.substr(end + 1));
    if (rest.starts_with(',')) rest = trimmed(rest.substr(1));
  }
  return matrix;
}

std::string matrix_literal(const Matrix& matrix) {
  std::string text;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    Interruptible::check_working();
    text += i == 0 ? "[" : ",[";
    for (const double value : matrix.row(i)) fmt::format_to(std::back_inserter(text), "{},", value);
    text.back() = ']';
  }
  return matrix.rows == 1 ? text : "[" + text + "]";
}

}  // namespace rotund
