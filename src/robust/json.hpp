#pragma once

#include "rotund/services/fit.hpp"

namespace rotund {

std::string to_json(const FitSummary& summary);

}  // namespace rotund
