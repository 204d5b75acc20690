#pragma once

#include "io/settings.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// From a table by name, or from a list of tables that each have a `name`.
std::vector<Parameter> read_parameters(const Setting& given);
/// A list that reads back as the same.
Setting write_parameters(const std::vector<Parameter>& parameters);

Value read_value(const Setting& given);
Setting write_value(const Value& value);
NamedValues read_named_values(const Setting& table);

}  // namespace rotund
