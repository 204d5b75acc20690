#pragma once

#include <functional>

#include "rotund/core/progress.hpp"
#include "rotund/services/study.hpp"

namespace rotund {

struct TuneOptions {
  /// The program and its arguments, in which {name} stands for that parameter's setting.
  std::vector<std::string> command;
  /// It stops once the study has this many results, earlier ones included.
  std::int64_t budget = 100;
  std::int64_t jobs = 1;
  /// In seconds, for each run.
  std::optional<double> timeout;
  /// The results at the budget's end that confirm the recommendation. By default a quarter, or
  /// three if there is no noise.
  std::optional<std::int64_t> confirm;
  std::string worker;
  Progress progress;
  /// Hears of each failed run, and of parameters that the command leaves out.
  std::function<void(const std::string&)> warn;
};

/// Runs the command for each ask, and tells the result on its last line. A run that gives none
/// fails, and those under way when it stops early are abandoned. Several may share a study and its
/// budget, and each gives up the asks of any that was killed.
void tune(Study& study, const TuneOptions& options);

}  // namespace rotund
