#pragma once

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/json.hpp"

namespace rotund {

/// An event may be given as true or false.
inline double guard_value(std::string_view name, const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (!value.is_number())
    refuse("the guard {} must be a finite number, not {}", excerpt(name), value.type_name());
  return value.get<double>();
}

}  // namespace rotund
