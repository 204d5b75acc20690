#pragma once

#include "rotund/study/study_types.hpp"

// The sentences on what a study has proven. Each rests on a coin, and none on before against after.
namespace rotund {

const char* name_of(Verdict::State state);

/// By the latest confirmation or, without one, by the controls.
std::string verdict_sentence(const StudyStatus& status);
/// What else there is to say of the comparisons and the guards.
std::vector<std::string> safety_sentences(const StudyStatus& status);

}  // namespace rotund
