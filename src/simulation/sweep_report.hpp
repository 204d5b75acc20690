#pragma once

#include "page/text_table.hpp"
#include "rotund/simulation/sweep_results.hpp"

namespace rotund {

TextTable exponent_table(const SweepSummary& summary);
std::string sweep_html(const SweepSummary& summary);

}  // namespace rotund
