#pragma once

#include "rotund/services/describe.hpp"
#include "rotund/simulation/results.hpp"

namespace rotund {

std::string to_json(const RunSummary& summary);
std::string to_json(const Description& description);

}  // namespace rotund
