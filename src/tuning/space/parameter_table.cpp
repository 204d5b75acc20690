#include "tuning/space/parameter_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/text_rows.hpp"
#include "tuning/space/parameter_keys.hpp"

namespace rotund {
namespace {

using Columns = std::map<std::string, std::size_t>;

/// From this width on, a range of whole numbers is taken to want them. Narrower ones, such as 0 to
/// 1, are as often meant to be real.
constexpr double kWideEnough = 20;

std::string key_of(std::string_view heading) {
  static const std::map<std::string, std::string, std::less<>> kKeys{
      {"name", "name"},   {"parameter", "name"}, {"param", "name"},    {"value", "value"},
      {"start", "value"}, {"default", "value"},  {"initial", "value"}, {"current", "value"},
      {"min", "min"},     {"minimum", "min"},    {"low", "min"},       {"lower", "min"},
      {"max", "max"},     {"maximum", "max"},    {"high", "max"},      {"upper", "max"},
      {"step", "step"},   {"log", "log"},        {"type", "type"}};
  const auto found = kKeys.find(lowercase(heading));
  return found == kKeys.end() ? "" : found->second;
}

bool names_whole_numbers(std::string_view type) {
  return same_name(type, "int") || same_name(type, "integer");
}
bool names_real_numbers(std::string_view type) {
  return same_name(type, "float") || same_name(type, "real") || same_name(type, "double");
}

/// Of a header, if it has enough of them.
Columns named_columns(const Cells& cells) {
  Columns columns;
  for (std::size_t j = 0; j < cells.size(); ++j) columns.emplace(key_of(cells[j]), j);
  columns.erase("");
  if (!cells.empty() && key_of(cells[0]).empty()) columns.emplace("name", 0);
  return columns.contains("min") && columns.contains("max") ? columns : Columns();
}

/// Of a row that needs no header: name, perhaps a type, value, min, max, and SPSA's own numbers.
Columns usual_columns(const Cells& cells) {
  const bool typed =
      cells.size() > 1 && (names_whole_numbers(cells[1]) || names_real_numbers(cells[1]));
  const std::size_t value = typed ? 2 : 1;
  const auto numeric = [](std::string_view cell) { return looks_numeric(cell); };
  if (cells.size() < value + 3 || numeric(cells[0]) ||
      !std::ranges::all_of(std::span(cells).subspan(value, 3), numeric))
    return {};
  Columns columns{{"name", 0}, {"value", value}, {"min", value + 1}, {"max", value + 2}};
  if (typed) columns["type"] = 1;
  return columns;
}

Setting keys_of_row(TextRows& rows, const Cells& cells, const Columns& columns) {
  Setting table{.type = Setting::Type::kTable, .place = rows.place()};
  std::string_view type;
  bool whole = true;
  for (const auto& [key, j] : columns) {
    const std::string_view cell = j < cells.size() ? cells[j] : "";
    if (key == "type") type = cell;
    if (key == "type" || cell.empty()) continue;
    const std::optional<double> number =
        key == "name" || key == "log" ? std::nullopt : rows.number(cell);
    table.add(key, number ? Setting::of_real(*number) : Setting::of_text(std::string(cell))).place =
        rows.place();
    whole = whole && (!number || *number == std::floor(*number));
  }
  if (table.find("min") == nullptr || table.find("max") == nullptr)
    refuse("{}: the row needs a min and a max", rows.place());
  if (!type.empty() && !names_whole_numbers(type) && !names_real_numbers(type))
    refuse("{}: the type '{}' must be int or float", rows.place(), excerpt(type));
  if (names_whole_numbers(type) && !whole)
    refuse("{}: the type is int, so the numbers must be whole", rows.place());
  const bool wide = table.find("max")->number() - table.find("min")->number() >= kWideEnough;
  if (table.find("step") == nullptr &&
      (type.empty() ? whole && wide && !columns.contains("step") : names_whole_numbers(type)))
    table.add("step", Setting::of_whole(1));
  return table;
}

}  // namespace

std::vector<Parameter> read_parameter_table(const std::filesystem::path& path) {
  TextRows rows(path, [](const Cells& cells) -> std::size_t {
    return !named_columns(cells).empty() ? 2 : usual_columns(cells).empty() ? 0 : 1;
  });
  const Cells header(rows.header().begin(), rows.header().end());
  Columns columns = named_columns(header);
  if (columns.empty()) {
    columns = usual_columns(header);
    if (columns.empty()) refuse("{} needs the columns name, value, min and max", path.string());
    rows.start_at_header();
  }
  Setting list{.type = Setting::Type::kList};
  while (const Cells* cells = rows.next()) list.add("", keys_of_row(rows, *cells, columns));
  rows.finish();
  return read_parameters(list);
}

}  // namespace rotund
