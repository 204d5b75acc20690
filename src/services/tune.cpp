#include "rotund/services/tune.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <list>

#include "rotund/core/arguments.hpp"
#include "rotund/core/limits.hpp"
#include "rotund/core/refuse.hpp"
#include "rotund/core/text.hpp"
#include "rotund/services/child.hpp"
#include "rotund/services/command_template.hpp"
#include "rotund/study/definition.hpp"

namespace rotund {
namespace {

using Clock = std::chrono::steady_clock;

/// So many failures in a row mean that the command is wrong, not the settings.
constexpr int kMostFailures = 20;
constexpr std::int64_t kMostJobs = 256;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Trial {
  Trial(std::int64_t ask, std::vector<std::string> command) : id(ask), child(std::move(command)) {}

  std::int64_t id;
  Child child;
  Clock::time_point start = Clock::now();
};

std::vector<std::string> setting_names(const Study& study) {
  const Definition definition{.parameters = study.options().parameters};
  std::vector<std::string> names(study.dimension());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = definition.name_of(i);
  return names;
}

class Tuner {
 public:
  Tuner(Study& study, const TuneOptions& options)
      : study_(study),
        options_(options),
        command_(options.command, setting_names(study)),
        told_(study.status().told) {
    if (!command_.unused().empty())
      warn("the command does not use " + excerpt(joined(command_.unused()), 200));
  }

  void run() {
    try {
      Clock::time_point shown = Clock::now();
      while (told_ < options_.budget || !trials_.empty()) {
        while (std::ssize(trials_) < std::min(options_.jobs, options_.budget - told_))
          start_trial();
        wait_briefly();
        for (auto trial = trials_.begin(); trial != trials_.end();)
          trial = settle(*trial) ? trials_.erase(trial) : std::next(trial);
        if (!options_.progress || seconds_since(shown) < 0.1) continue;
        shown = Clock::now();
        if (!options_.progress(static_cast<double>(told_) / static_cast<double>(options_.budget)))
          throw Cancelled();
      }
    } catch (...) {
      for (const Trial& trial : trials_) give_up(trial.id);
      throw;
    }
  }

 private:
  void warn(const std::string& message) const {
    if (options_.warn) options_.warn(message);
  }

  /// While another failure is on its way to the user.
  void give_up(std::int64_t id) {
    if (id == unsaved_) return;
    try {
      study_.abandon(id);
    } catch (const Error& error) {
      warn(error.what());
    }
  }

  void start_trial() {
    const Ask ask = study_.ask();
    try {
      trials_.emplace_back(ask.id, command_.filled(ask.action));
    } catch (const Error&) {
      give_up(ask.id);
      throw;
    }
  }

  void wait_briefly() const {
    std::vector<pollfd> outputs;
    for (const Trial& trial : trials_)
      outputs.push_back({.fd = trial.child.output(), .events = POLLIN});
    const bool ending =
        std::ranges::any_of(outputs, [](const pollfd& output) { return output.fd < 0; });
    poll(outputs.data(), outputs.size(), ending ? 1 : 20);
  }

  /// Tells or abandons a trial that is over, and says whether it is.
  bool settle(Trial& trial) {
    const std::optional<int> status = trial.child.advance();
    if (!status && !(options_.timeout && seconds_since(trial.start) > *options_.timeout))
      return false;
    const std::string failure =
        status ? report(trial, *status)
               : fmt::format("it ran past the time-out of {} s", *options_.timeout);
    if (failure.empty()) {
      failures_ = 0;
      told_ = study_.status().told;  // other processes may be working towards the same budget
      return true;
    }
    study_.abandon(trial.id);
    warn(fmt::format("ask {} is abandoned: {}", trial.id, failure));
    if (++failures_ == kMostFailures)
      refuse("{} runs in a row failed, the last because {}; check the command", kMostFailures,
             failure);
    return true;
  }

  /// Tells the trial's loss, or returns why there is none.
  std::string report(const Trial& trial, int status) {
    if (WIFSIGNALED(status)) return fmt::format("it was ended by signal {}", WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
      return fmt::format("it exited with status {}", WEXITSTATUS(status));
    const std::string line = trial.child.last_line();
    const double loss =
        parse_number(unquoted(without_byte_order_mark(line))).value_or(std::nan(""));
    if (!std::isfinite(loss))
      return fmt::format("its last line, '{}', is not a finite number", excerpt(line));
    try {
      study_.tell(trial.id, loss);
    } catch (const FileError& error) {
      unsaved_ = trial.id;
      refuse<FileError>("{}. Ask {} stays open; tell it the loss {}", error.what(), trial.id, loss);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  Study& study_;
  const TuneOptions& options_;
  CommandTemplate command_;
  std::list<Trial> trials_;
  std::int64_t told_;
  std::optional<std::int64_t> unsaved_;
  int failures_ = 0;
};

}  // namespace

void tune(Study& study, const TuneOptions& options) {
  if (options.command.empty()) refuse("no program was given; put it after --");
  check_count("budget", options.budget, 1, limits::kRounds);
  check_count("jobs", options.jobs, 1, kMostJobs);
  Range::above(0).check("timeout", options.timeout.value_or(1));
  Tuner(study, options).run();
}

}  // namespace rotund
