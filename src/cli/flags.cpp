#include "cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/refuse.hpp"
#include "rotund/services/version.hpp"

namespace rotund::cli {

void Flags::value(const Option& option, const Setter& setter) {
  command_.add_option_function<std::string>(option.name, setter, option.help)
      ->type_name(option.placeholder)
      ->required(option.required);
}

void Flags::texts(const Option& option, std::vector<std::string>& targets) {
  command_.add_option(option.name, targets, option.help)
      ->allow_extra_args(false)
      ->type_name(option.placeholder);
}

void Flags::rest(const Option& option, std::vector<std::string>& targets) {
  command_.add_option(option.name, targets, option.help)->type_name(option.placeholder);
}

void Flags::trailing(const std::string& help, std::vector<std::string>& targets) {
  command_.footer(help);
  targets = trailing_;
}

void Flags::flag(const std::string& name, const std::string& help, std::function<void()> setter) {
  command_.add_flag_callback(name, std::move(setter), help);
}

void Flags::threads(int& target) {
  count({"--threads", "J", "Threads to use (default: all cores); never changes a result"}, target,
        0, 1 << 16);
}

void Flags::reading(TableOptions& options, bool* impute) {
  text({"--columns", "A,B,C..F", "The table's columns to read, by name or by position from 1"},
       options.columns);
  const std::string missing_help = "What to do with a row that misses a value (default: error)";
  if (impute == nullptr) {
    either("--missing", "skip", "error", missing_help, options.skip_missing);
  } else {
    value({"--missing", "skip|impute|error", missing_help},
          [&options, impute](const std::string& given) {
            options.skip_missing = same_name(given, "skip");
            *impute = same_name(given, "impute");
            if (!options.skip_missing && !*impute && !same_name(given, "error"))
              refuse("--missing={} must be skip, impute or error", excerpt(given));
          });
  }
  either("--header", "yes", "no", "Whether the first row holds names (default: worked out)",
         options.header);
  count({"--skip-lines", "N", "Lines to ignore at the top of the file"}, options.skip_lines, 0);
  text({"--delimiter", "MARK", "comma, semicolon, pipe, tab or space (default: worked out)"},
       options.delimiter);
  text({"--decimal", "MARK", "point or comma (default: worked out)"}, options.decimal);
  text({"--thousands", "MARK", "The thousands separator, if there is one"}, options.thousands);
}

void Flags::data(DataSource& source, const std::string& target_help) {
  text({"table", "TABLE", "A table or a LIBSVM file, with one example a row", true}, source.path);
  text({"--target", "COLUMN", target_help}, source.reading.target);
  text({"--format", "table|libsvm", "What the file is (default: worked out)"}, source.format);
  text({"--groups", "A,B", "Rows that agree in these columns form a group"}, source.group_columns);
  text({"--weights", "COLUMN", "How many times each row counts"}, source.weight_column);
  text({"--drop", "A,B", "Columns that are no features, though they may make groups"},
       source.dropped);
  text({"--categorical", "A,B", "Columns to take as categories, just as they are written"},
       source.categorical);
  reading(source.reading, &source.impute);
}

double Flags::to_number(const std::string& name, const std::string& given) {
  const auto number = parse_number(trimmed(given));
  if (!number) refuse("{}={} is not a number", name, excerpt(given));
  return *number;
}

bool Flags::is_first(const std::string& name, const std::string& given, const std::string& yes,
                     const std::string& no) {
  if (!same_name(given, yes) && !same_name(given, no))
    refuse("{}={} must be {} or {}", name, excerpt(given), yes, no);
  return same_name(given, yes);
}

std::vector<Flags::Option> options_of(const Command& command) {
  CLI::App declared;
  Flags flags(declared, {});
  command.declare(flags);
  std::vector<Flags::Option> options;
  for (const CLI::Option* option : declared.get_options()) {
    options.push_back({option->get_name(),
                       option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                       option->get_description()});
  }
  return options;
}

Job parse(const std::vector<Command>& commands, std::vector<std::string> arguments) {
  CLI::App program("Tune settings from one noisy metric, by bandit optimisation.", "rotund");
  program.set_version_flag("--version", std::string("rotund ") + version());
  program.require_subcommand(1);
  program.footer("Run 'rotund COMMAND --help' for a command's options and an example.");
  // CLI11 would split a program's argument such as [a,b], so it never sees those of tune.
  std::vector<std::string> trailing;
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    trailing.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments[0] == "tune" ? arguments.end() : dashes + 1);
  }
  Job chosen;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App* declared = program.add_subcommand(command.name, command.summary)->footer("");
    Flags flags(*declared, trailing);
    Job job = command.declare(flags);
    const std::string notes = declared->get_footer();
    declared->group(command.group)
        ->footer(fmt::format("{}Example:\n  rotund {}", notes.empty() ? "" : notes + "\n\n",
                             command.example));
    declared->callback([&chosen, job = std::move(job)] { chosen = job; });
    names.emplace_back(command.name);
  }
  if (arguments.empty()) arguments = {"--help"};
  const std::string first = arguments.front();
  if (!first.starts_with('-') && std::ranges::find(names, first) == names.end()) {
    refuse("unknown command '{}'; choose from {}", excerpt(first), joined(names));
  }
  // CLI11 would take a loss such as -.5 for a flag.
  for (std::string& argument : arguments) {
    if (argument.starts_with("-.") && parse_number(argument)) argument.insert(1, "0");
  }
  std::ranges::reverse(arguments);
  try {
    program.parse(arguments);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return [] {};
  } catch (const CLI::ParseError& error) {
    if (first == "tune" && trailing.empty() &&
        dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr)
      refuse("no program was given; put it after --");
    refuse("{}; see 'rotund {}--help'", excerpt(error.what(), 300),
           first.starts_with('-') ? "" : first + " ");
  }
  return chosen;
}

}  // namespace rotund::cli
