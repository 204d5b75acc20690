#pragma once

#include "core/archive.hpp"
#include "rotund/study/study_types.hpp"

// Between settings, which are doubles, and values in their own types.
namespace rotund {

/// The parameter's name, or x0, x1, ... where there are none.
std::string name_of(const std::vector<Parameter>& parameters, std::size_t coordinate);

/// Of a setting that is not NaN.
Value value_of(const Parameter& parameter, double setting);
/// Nothing if it is no choice of the parameter, or no number. Text may spell either.
std::optional<double> setting_of(const Parameter& parameter, const Value& value);

/// Of a number, but not of a boolean.
std::optional<double> number_in(const Value& value);
/// Numbers have no exponent, and booleans are true and false.
std::string text_of(const Value& value);

void archive_values(Archive& archive, std::vector<Value>& values);

}  // namespace rotund
