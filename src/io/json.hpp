#pragma once

#include <nlohmann/json.hpp>
#include <optional>

// It is slow to compile, so headers do not include it.
namespace rotund {

using Json = nlohmann::ordered_json;

/// One line, without its end. Numbers that are not finite become null.
std::string line_of(const Json& json);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace rotund
