#include <fmt/format.h>

#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/study_flags.hpp"
#include "core/refuse.hpp"
#include "tuning/command/tune.hpp"
#include "tuning/json.hpp"
#include "tuning/place.hpp"
#include "tuning/store/study_url.hpp"
#include "tuning/study_wording.hpp"

namespace rotund::cli {
namespace {

void print_status(Study& study) {
  const Definition definition = internals(study).definition();
  const StudyStatus status = study.status();
  print(study_counts(definition, status) + "\n\n" + aligned(study_table(status)) + "\n");
  print_lines(study_verdicts(status));
}

bool exists(const StudyOptions& options) try {
  if (std::error_code ignored; options.url.empty()) return exists(options.path, ignored);
  const Study study({.url = options.url});
  return true;
} catch (const Error& error) {
  if (error.code() != ErrorCode::kNotFound) throw;
  return false;
}

}  // namespace

Job new_command(Flags& flags) {
  const auto study_flags = std::make_shared<StudyFlags>(flags);
  flags.text({"study", "STUDY", "The file or URL to create", true}, study_flags->given.path);
  return [=] {
    const StudyOptions options = study_flags->options();
    if (!defines_a_study(options)) refuse("a new study needs --space FILE or --set SPEC");
    if (place_of(options).empty()) refuse("the study needs a file name");
    if (!create_study(options))
      refuse("{} exists already; go on with it, or choose another name", place_of(options));
    const Study study(options);
    print(fmt::format("Created {}: n = {}, learner {}.\n", place_of(options), study.dimension(),
                      study_learner(study.options(), study.options().learner)));
  };
}

Job ask_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto count = std::make_shared<std::size_t>(1);
  flags.count({"--count", "K", "Asks to make, one line each (default 1)"}, *count, 1);
  const auto options = std::make_shared<AskOptions>();
  worker_option(flags, options->worker);
  flags.text({"--key", "TEXT", "A command that repeats a key gets the same asks again"},
             options->key);
  return [=] {
    Study study = open();
    for (const Ask& ask : study.ask_many(*count, *options)) print(to_json(ask) + "\n");
  };
}

Job tell_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto id = id_argument(flags);
  const auto loss = loss_argument(flags);
  return [=, guards = guards_option(flags)] { open().tell(*id, *loss, guards()); };
}

Job abandon_command(Flags& flags) {
  const auto open = study_argument(flags);
  return [open, id = id_argument(flags)] { open().abandon(*id); };
}

Job fail_command(Flags& flags) {
  const auto open = study_argument(flags);
  return [open, id = id_argument(flags)] { open().fail(*id); };
}

Job confirm_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto options = std::make_shared<ConfirmOptions>();
  flags.count({"--limit", "N", "The most asks that it may take (default 4000)"}, options->limit, 1);
  flags.number({"--precision", "LOSS", "Go on until the gain is known to within this"},
               options->precision);
  return [=, settings = settings_argument(flags)] {
    options->parameters = settings();
    Study study = open();
    study.confirm(*options);
    const StudyStatus status = study.status();
    print_lines({verdict_sentence(status)});
    if (status.verdict.state == Verdict::State::kRunning)
      print(
          "It takes the next asks: go on asking and telling, or run tune with a higher "
          "--budget.\n");
  };
}

Job pause_command(Flags& flags) {
  return [open = study_argument(flags)] { open().pause(); };
}

Job resume_command(Flags& flags) {
  return [open = study_argument(flags)] { open().resume(); };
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
    *json ? print_lines({to_json(study.status())}) : print_status(study);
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

Job copy_command(Flags& flags) {
  const auto open = study_argument(flags);
  const auto target = std::make_shared<std::string>();
  flags.text({"target", "TARGET",
              "The file or postgresql:// URL to create. In a folder, or a URL without ?study=NAME, "
              "the study keeps its name",
              true},
             *target);
  return [=] {
    Study study = open();
    const StudyOptions& source = study.options();
    const std::string name =
        source.url.empty() ? source.path.stem().string() : short_name_of(source);
    if (is_url(*target)) {
      if (const StudyUrl url(*target); url.name().empty()) *target = url.named(name).text();
    } else if (std::error_code ignored;
               target->ends_with('/') || std::filesystem::is_directory(*target, ignored)) {
      std::filesystem::create_directories(*target, ignored);  // the copy says why if it cannot
      *target = std::filesystem::path(*target) / (name + ".db");
    }
    study.backup(*target);
    print(fmt::format("Copied to {}.\n", place_of(located({.path = *target}))));
  };
}

Job tune_command(Flags& flags) {
  const auto study_flags = std::make_shared<StudyFlags>(flags);
  flags.text({"study", "STUDY",
              "The study's file or URL, which --space or --set creates if need be", true},
             study_flags->given.path);
  const auto options = std::make_shared<TuneOptions>();
  flags.count({"--jobs", "J", "Runs at a time (default 1)"}, options->jobs, 1);
  flags.number({"--timeout", "SECONDS", "End and fail a run that takes longer"}, options->timeout);
  flags.count({"--confirm", "N",
               "Results at the end that confirm the gain (default: a quarter, or 3 without noise)"},
              options->confirm, 0);
  worker_option(flags, options->worker);
  flags.trailing(
      "-- PROGRAM ARG...: the program to run, with no shell. {name} stands for a parameter's "
      "setting. It stops once the study has --budget results (by default the space's, or 100), "
      "earlier ones included.",
      options->command);
  return [=] {
    if (options->command.empty()) refuse("no program was given; put it after --");
    StudyOptions wanted = study_flags->options();
    if (place_of(wanted).empty()) refuse("the study needs a file name");
    // A budget is this command's own, unless it comes with the space of a new study.
    const std::optional<std::int64_t> budget = std::exchange(wanted.budget, std::nullopt);
    if (!study_flags->space.empty() && !exists(wanted))
      wanted.budget = read_space(study_flags->space).budget;
    Study study(wanted);
    options->budget = budget.value_or(study.options().budget.value_or(options->budget));
    options->progress = progress_meter();
    stop_on_hangup();
    options->warn = warn;
    tune(study, *options);
    print_status(study);
  };
}

}  // namespace rotund::cli
