#pragma once

#include "rotund/services/study.hpp"

// What the command line prints and the protocol sends.
namespace rotund {

std::string to_json(const Ask& ask);
std::string to_json(const StudyStatus& status);
std::string to_json(const Error& error);

}  // namespace rotund
