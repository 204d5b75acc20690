#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rotund/core/progress.hpp"

namespace rotund::cli {

/// To standard output.
void print(std::string_view text);
void print_lines(const std::vector<std::string>& lines);
/// A line to standard error.
void warn(std::string_view message);

/// Shows the progress of a job that takes more than a moment, and stops it on Ctrl-C or SIGTERM.
/// A second signal ends the program at once.
Progress progress_meter();
/// Makes a lost terminal, Ctrl-\ and a closed pipe stop the job in the same way, unless they came
/// ignored.
void stop_on_hangup();
/// Takes the meter off the terminal.
void clear_meter();

}  // namespace rotund::cli
