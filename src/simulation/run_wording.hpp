#pragma once

#include <string>
#include <vector>

#include "page/text_table.hpp"
#include "rotund/simulation/results.hpp"

// The sentences and tables that the terminal and the HTML reports share.
namespace rotund {

/// Each learner's kind, or its tuning where two are of one kind.
std::vector<std::string> learner_labels(const RunSummary& summary);
std::vector<std::string> run_setting(const RunSummary& summary);
TextTable run_table(const RunSummary& summary);
std::vector<std::string> run_notes(const RunSummary& summary);

}  // namespace rotund
