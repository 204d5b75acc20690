#pragma once

#include "page/text_table.hpp"
#include "tuning/engine/definition.hpp"

// The sentences and tables that the terminal, Python and the HTML report share.
namespace rotund {

const char* name_of(Trend::Verdict verdict);

std::string study_counts(const Definition& definition, const StudyStatus& status);
TextTable study_table(const StudyStatus& status);
std::vector<std::string> study_verdicts(const StudyStatus& status);

}  // namespace rotund
