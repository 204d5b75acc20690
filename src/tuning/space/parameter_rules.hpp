#pragma once

#include "rotund/study/study_types.hpp"

namespace rotund {

/// Refuses a parameter that contradicts itself.
void check_parameter(const Parameter& parameter);

}  // namespace rotund
