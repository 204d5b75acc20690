#pragma once

#include "rotund/simulation/results.hpp"

namespace rotund {

std::string curve_csv(const RunSummary& summary);
std::string run_html(const RunSummary& summary);

}  // namespace rotund
