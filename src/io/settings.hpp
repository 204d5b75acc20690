#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/arguments.hpp"

namespace rotund {

/// A value of a TOML file, of flags or of Python's arguments, with its place for messages. Tables
/// keep their order, and their keys are found in any letter case.
struct Setting {
  enum class Type : std::uint8_t { kText, kWhole, kReal, kFlag, kList, kTable };

  Type type = Type::kText;
  std::string key;
  /// "file, line 3"
  std::string place;
  /// A scalar, as text.
  std::string scalar;
  std::vector<Setting> children;

  static Setting of_text(std::string text);
  template <std::integral Whole>
  static Setting of_whole(Whole number) {
    return {.type = Type::kWhole, .scalar = std::to_string(number)};
  }
  static Setting of_real(double number);
  static Setting of_flag(bool flag);
  Setting& add(std::string_view name, Setting child);

  bool operator==(const Setting&) const = default;

  const Setting* find(std::string_view name) const;
  /// Refuses anything but a table whose keys are among `known`, each once.
  void expect_keys(const std::vector<std::string>& known) const;
  /// The items of a list; anything else counts as a list of one.
  std::vector<const Setting*> items() const;

  const std::string& text() const;
  double number(Range range = {}) const;
  std::int64_t count(std::int64_t least, std::int64_t most) const;
  bool flag() const;
  /// "file, line 3: key"
  std::string label() const;
};

Setting parse_settings(std::string_view text, const std::string& file);
Setting read_settings(const std::filesystem::path& path);

}  // namespace rotund
