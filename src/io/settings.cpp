#include "io/settings.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace rotund {
namespace {

[[noreturn]] void refuse_nesting(const std::string& place) {
  refuse("{}: nested deeper than the limit of {} levels", place, limits::kNesting);
}

/// Where the string that opens at `at` has its last character.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool long_form = text.substr(at).starts_with(triple);
  for (at += long_form ? 3 : 1; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!long_form && (text[at] == quote || text[at] == '\n')) {
      break;
    } else if (long_form && text.substr(at).starts_with(triple)) {
      // Up to two more quotes still belong to it.
      return std::min({text.find_first_not_of(quote, at), text.size(), at + 5}) - 1;
    }
  }
  return at;
}

/// toml++ limits nested values, but a key of many dotted parts would overflow its stack, and a
/// value of two bytes takes it a hundred.
void check_size(std::string_view text, const std::string& file) {
  int dots = 0;
  std::size_t values = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size());
    if (c == '=' || c == ',' || c == '\n' || c == '#') dots = 0;
    if ((c == '=' || c == ',' || c == '[') && ++values > limits::kSettingsValues)
      refuse("{} is past the limit of {} values", file, readable(limits::kSettingsValues));
    if (c == '.' && ++dots > limits::kNesting) refuse_nesting(file);
  }
}

Setting convert(const toml::node& node, std::string key, const std::string& file, int depth) {
  Setting setting{.key = std::move(key)};
  setting.place = depth == 0 ? file : fmt::format("{}, line {}", file, node.source().begin.line);
  if (depth > limits::kNesting) refuse_nesting(setting.place);
  if (const toml::table* table = node.as_table()) {
    setting.type = Setting::Type::kTable;
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(&name, &child);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [name, child] : entries) {
      setting.children.push_back(convert(*child, std::string(name->str()), file, depth + 1));
    }
  } else if (const toml::array* list = node.as_array()) {
    setting.type = Setting::Type::kList;
    for (const toml::node& child : *list) {
      setting.children.push_back(convert(child, setting.key, file, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    setting.scalar = text->get();
  } else if (const auto* whole = node.as_integer()) {
    setting.type = Setting::Type::kWhole;
    setting.scalar = std::to_string(whole->get());
  } else if (const auto* real = node.as_floating_point()) {
    setting.type = Setting::Type::kReal;
    setting.scalar = exact(real->get());
  } else if (const auto* flag = node.as_boolean()) {
    setting.type = Setting::Type::kFlag;
    setting.scalar = flag->get() ? "true" : "false";
  } else {
    refuse("{} is a date or a time, which has no use here", setting.label());
  }
  return setting;
}

}  // namespace

Setting Setting::of_text(std::string text) { return {.scalar = std::move(text)}; }
Setting Setting::of_real(double number) { return {.type = Type::kReal, .scalar = exact(number)}; }
Setting Setting::of_flag(bool flag) {
  return {.type = Type::kFlag, .scalar = flag ? "true" : "false"};
}

Setting& Setting::add(std::string_view name, Setting child) {
  child.key = name;
  return children.emplace_back(std::move(child));
}

std::string Setting::label() const {
  return key.empty() || place.empty() ? place + excerpt(key) : place + ": " + excerpt(key);
}

const Setting* Setting::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(children, [&](auto& c) { return same_name(c.key, name); });
  return type == Type::kTable && found != children.end() ? &*found : nullptr;
}

void Setting::expect_keys(const std::vector<std::string>& known) const {
  if (type != Type::kTable) refuse("{} must be a table with the keys {}", label(), joined(known));
  for (const Setting& child : children) {
    if (std::ranges::find(known, lowercase(trimmed(child.key))) == known.end()) {
      refuse("{}: unknown key '{}'; the keys here are {}", child.place, excerpt(child.key),
             joined(known));
    }
    if (find(child.key) != &child) refuse("{} is given twice", child.label());
  }
}

std::vector<const Setting*> Setting::items() const {
  if (type != Type::kList) return {this};
  if (children.empty()) refuse("{} is an empty list", label());
  std::vector<const Setting*> all;
  all.reserve(children.size());
  for (const Setting& child : children) all.push_back(&child);
  return all;
}

const std::string& Setting::text() const {
  if (type == Type::kList || type == Type::kTable) refuse("{} must be a single value", label());
  return scalar;
}

double Setting::number(Range range) const {
  const auto value = parse_number(trimmed(text()));
  if (!value) refuse("{}={} is not a number", label(), excerpt(scalar));
  return range.check(label(), *value);
}

std::int64_t Setting::count(std::int64_t least, std::int64_t most) const {
  return parse_count(label(), text(), least, most);
}

bool Setting::flag() const {
  if (same_name(text(), "true") || same_name(scalar, "yes")) return true;
  if (same_name(scalar, "false") || same_name(scalar, "no")) return false;
  refuse("{}={} must be true or false", label(), excerpt(scalar));
}

Setting parse_settings(std::string_view text, const std::string& file) {
  check_size(text, file);
  try {
    return convert(toml::parse(text), "", file, 0);
  } catch (const toml::parse_error& error) {
    refuse(
        "{}, line {}, column {}: not valid TOML: {}. Start a title with #, write numbers as "
        "1000.5, and quote text",
        file, error.source().begin.line, error.source().begin.column,
        excerpt(error.description(), 200));
  }
}

Setting read_settings(const std::filesystem::path& path) {
  return parse_settings(read_file(path, limits::kSettingsFileBytes), path.string());
}

}  // namespace rotund
