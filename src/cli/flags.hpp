#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "rotund/services/data_source.hpp"

namespace CLI {
class App;
}

namespace rotund::cli {

/// Declares a command's arguments. A name without dashes is positional. Only flags.cpp includes
/// CLI11, which is slow to compile.
class Flags {
 public:
  using Setter = std::function<void(const std::string&)>;
  struct Option {
    std::string name, placeholder, help;
    bool required = false;

    bool positional() const { return !name.starts_with('-'); }
  };

  /// `trailing` are the arguments after "--".
  Flags(CLI::App& command, std::vector<std::string> trailing)
      : command_(command), trailing_(std::move(trailing)) {}

  void value(const Option& option, const Setter& setter);
  /// May be given many times.
  void texts(const Option& option, std::vector<std::string>& targets);
  /// Takes all the positional arguments that are left.
  void rest(const Option& option, std::vector<std::string>& targets);
  /// Takes the arguments after "--", untouched.
  void trailing(const std::string& help, std::vector<std::string>& targets);
  void flag(const std::string& name, const std::string& help, std::function<void()> setter);
  void flag(const std::string& name, const std::string& help, bool& target) {
    flag(name, help, [&target] { target = true; });
  }

  // Each target may be a plain value or an optional one.
  template <class Target>
  void text(const Option& option, Target& target) {
    value(option, [&target](const std::string& given) { target = given; });
  }
  template <class Target>
  void number(const Option& option, Target& target) {
    value(option, [&target, name = option.name](const std::string& given) {
      target = to_number(name, given);
    });
  }
  template <class Target>
  void count(const Option& option, Target& target, std::int64_t least,
             std::int64_t most = limits::kRounds) {
    value(option, [=, &target](const std::string& given) {
      target = static_cast<Target>(parse_count(option.name, given, least, most));
    });
  }
  template <class Target>
  void seed(Target& target) {
    value({"--seed", "S", "The seed of all random draws (default 0)"},
          [&target](const std::string& given) { target = parse_seed("--seed", given); });
  }
  /// One of two words, of which the first means true.
  template <class Target>
  void either(const std::string& name, const std::string& yes, const std::string& no,
              const std::string& help, Target& target) {
    value({name, yes + "|" + no, help},
          [=, &target](const std::string& given) { target = is_first(name, given, yes, no); });
  }
  void threads(int& target);
  /// The flags that say how to read a table.
  void reading(TableOptions& options, bool* impute = nullptr);
  /// The file of rows that `fit` or `predict` reads, and how to read it.
  void data(DataSource& source, const std::string& target_help);

 private:
  static double to_number(const std::string& name, const std::string& given);
  static bool is_first(const std::string& name, const std::string& given, const std::string& yes,
                       const std::string& no);

  CLI::App& command_;
  std::vector<std::string> trailing_;
};

/// What a command does once its arguments are parsed.
using Job = std::function<void()>;

struct Command {
  const char* group;
  const char* name;
  Job (*declare)(Flags&);
  const char* summary;
  /// What follows "rotund".
  const char* example;
};

/// One that takes no value has no placeholder.
std::vector<Flags::Option> options_of(const Command& command);

/// The job that the arguments ask for, which may be to print help.
Job parse(const std::vector<Command>& commands, std::vector<std::string> arguments);

}  // namespace rotund::cli
