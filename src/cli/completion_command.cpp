#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "catalog/catalogue.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace rotund::cli {
namespace {

/// The kinds that a SPEC may name, or the words of a placeholder such as "skip|error", with spaces
/// between them. Empty for any other.
std::string words_of(const Flags::Option& option) {
  std::string words = option.placeholder;
  if (words == "SPEC") {
    words.clear();
    for (const Family& family : catalogue()) {
      if (!family.name.starts_with(option.name.substr(2))) continue;
      for (const Kind& kind : family.kinds) words += fmt::format("{} ", kind.name);
    }
    return words;
  }
  if (words.find_first_not_of("abcdefghijklmnopqrstuvwxyz|") != std::string::npos) return "";
  std::ranges::replace(words, '|', ' ');
  return words;
}

std::string bash_script() {
  std::string names;
  std::string flag_cases;
  std::string value_cases;
  for (const Command& command : commands()) {
    names += fmt::format("{} ", command.name);
    std::vector<std::string> flags;
    for (const Flags::Option& option : options_of(command)) {
      if (!option.positional()) flags.push_back(option.name);
      const std::string before = option.positional() ? command.name : option.name;
      if (const std::string words = words_of(option); !words.empty())
        value_cases += fmt::format("    {}{}) words='{}' ;;\n", command.name, before, words);
    }
    flag_cases += fmt::format("    {}) words='{}' ;;\n", command.name, joined(flags, " "));
  }
  return fmt::format(R"(_rotund() {{
  local words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *" -- "* ]] || return 0
  ((COMP_CWORD > 1)) || words='{}--help --version'
  [[ $2 != -* ]] || case ${{COMP_WORDS[1]}} in
{}  esac
  case ${{COMP_WORDS[1]}}$3 in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _rotund rotund
)",
                     names, flag_cases, value_cases);
}

/// For the inside of single quotes, where zsh's _arguments reads brackets and colons.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("[]:\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return escaped;
}

std::string zsh_option(const Flags::Option& option) {
  const std::string help = zsh_text(option.help);
  if (option.placeholder.empty()) return fmt::format("'{}[{}]'", option.name, help);
  const std::string words = words_of(option);
  const std::string value = fmt::format(":{}:{}", zsh_text(option.placeholder),
                                        words.empty() ? "_files" : "(" + words + ")");
  return option.positional() ? fmt::format("'{}'", value)
                             : fmt::format("'*{}=[{}]{}'", option.name, help, value);
}

std::string zsh_script() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
    cases += fmt::format("    {}) _arguments -S", command.name);
    for (const Flags::Option& option : options_of(command))
      cases += " \\\n      " + zsh_option(option);
    cases += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef rotund
_rotund() {{
  local -a names=(
{}  )
  ((CURRENT > 2)) || {{ _describe command names; return }}
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _rotund ]]; then _rotund "$@"; else compdef _rotund rotund; fi
)",
                     names, cases);
}

}  // namespace

Job completion_command(Flags& flags) {
  const auto bash = std::make_shared<bool>();
  flags.either("shell", "bash", "zsh", "The shell (default: bash)", *bash = true);
  return [bash] { print(*bash ? bash_script() : zsh_script()); };
}

}  // namespace rotund::cli
