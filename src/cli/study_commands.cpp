#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "core/refuse.hpp"
#include "tuning/command/tune.hpp"
#include "tuning/json.hpp"
#include "tuning/open_study.hpp"
#include "tuning/options.hpp"
#include "tuning/serve/protocol.hpp"
#include "tuning/study_wording.hpp"

namespace rotund::cli {
namespace {

/// Declares the positional STUDY, and returns the way to open it.
std::function<Study()> study_argument(Flags& flags) {
  const auto options = std::make_shared<StudyOptions>();
  flags.text({"study", "STUDY", "The study's file", true}, options->path);
  return [options] { return Study(*options); };
}

std::shared_ptr<std::int64_t> id_argument(Flags& flags) {
  auto id = std::make_shared<std::int64_t>();
  flags.count({"id", "ID", "The ask's id", true}, *id, 0);
  return id;
}

/// The flags that define a study. They override its file of parameters.
struct StudyFlags {
  explicit StudyFlags(Flags& flags) {
    flags.text({"--space", "FILE.toml", "Named parameters, each with a value and a radius"}, space);
    for (const StudyKey& key : study_keys()) {
      if (key.help.empty()) continue;
      std::string flag = fmt::format("--{}", key.name);
      std::ranges::replace(flag, '_', '-');
      flags.value({flag, std::string(key.placeholder), std::string(key.help)},
                  [this, &key, flag](const std::string& text) {
                    key.read({.key = flag, .scalar = text}, given);
                  });
    }
    flags.flag("--maximize", "Told values are rewards", [this] { given.maximize = true; });
  }

  StudyOptions options() const {
    if (space.empty()) return given;
    StudyOptions merged = read_space(space);
    read_options(write_options(given), merged);
    merged.path = given.path;
    return merged;
  }

  std::filesystem::path space;
  StudyOptions given;
};

void print_status(Study& study) {
  const Definition& definition = internals(study).definition();
  const StudyStatus status = study.status();
  print(study_counts(definition, status) + "\n\n" + aligned(study_table(definition, status)) +
        "\n");
  print_lines(study_verdicts(status));
}

}  // namespace

Job new_command(Flags& flags) {
  const auto study_flags = std::make_shared<StudyFlags>(flags);
  flags.text({"study", "STUDY", "The file to create", true}, study_flags->given.path);
  return [=] {
    const StudyOptions options = study_flags->options();
    if (options.set.empty() && options.parameters.empty())
      refuse("a new study needs --space FILE.toml or --set SPEC");
    if (options.path.empty()) refuse("the study needs a file name");
    std::error_code ignored;
    if (std::filesystem::exists(options.path, ignored)) {
      refuse("{} exists already; go on with it, or choose another name", options.path.string());
    }
    const Study study(options);
    print(fmt::format("Created {}: n = {}, learner {}.\n", options.path.string(), study.dimension(),
                      study.options().learner));
  };
}

Job ask_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto count = std::make_shared<std::size_t>(1);
  flags.count({"--count", "K", "Asks to make, one line each (default 1)"}, *count, 1);
  return [=] {
    Study study = open();
    for (const Ask& ask : study.ask_many(*count)) print(to_json(ask, study) + "\n");
  };
}

Job tell_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto id = id_argument(flags);
  const auto loss = std::make_shared<double>();
  flags.number({"loss", "LOSS", "The measured value", true}, *loss);
  return [=] { open().tell(*id, *loss); };
}

Job abandon_command(Flags& flags) {
  const auto open = study_argument(flags);
  return [open, id = id_argument(flags)] { open().abandon(*id); };
}

Job status_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto json = std::make_shared<bool>();
  const auto report = std::make_shared<std::filesystem::path>();
  flags.flag("--json", "Print JSON", *json);
  flags.text({"--report", "FILE.html", "Write a report with charts over time"}, *report);
  return [=] {
    Study study = open();
    if (!report->empty()) study.write_report(*report);
    *json ? print_lines({to_json(study.status(), study)}) : print_status(study);
  };
}

Job export_command(Flags& flags) {
  return [open = study_argument(flags)] { open().export_csv(std::cout); };
}

Job backup_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto copy = std::make_shared<std::filesystem::path>();
  flags.text({"copy", "COPY", "The file to create", true}, *copy);
  return [=] { open().backup(*copy); };
}

Job tune_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto options = std::make_shared<TuneOptions>();
  flags.count(
      {"--budget", "N", "Stop once the study has N results, earlier ones included (default 100)"},
      options->budget, 1);
  flags.count({"--jobs", "J", "Runs at a time (default 1)"}, options->jobs, 1);
  flags.number({"--timeout", "SECONDS", "End and abandon a run that takes longer"},
               options->timeout);
  flags.trailing(
      "-- PROGRAM ARG...: the program to run, with no shell. {name} stands for a parameter's "
      "setting.",
      options->command);
  return [=] {
    Study study = open();
    options->progress = progress_meter();
    stop_on_hangup();
    options->warn = warn;
    if (study.status().told >= options->budget)
      warn("the study has used its budget already; raise --budget to go on");
    tune(study, *options);
    print_status(study);
  };
}

Job serve_command(Flags& flags) {
  const auto study_flags = std::make_shared<StudyFlags>(flags);
  flags.text(
      {"--study", "FILE", "Create or resume this file, and answer only once a change is on disk"},
      study_flags->given.path);
  return [=] {
    Study study(study_flags->options());
    serve(study, stdin, stdout);
  };
}

}  // namespace rotund::cli
