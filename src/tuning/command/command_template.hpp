#pragma once

#include <string>
#include <vector>

#include "rotund/study/study_types.hpp"

namespace rotund {

/// A program's arguments, in which {name} stands for a setting. The name may be in another letter
/// case, unless a $ comes before it, as in a shell's ${HOME}. A parameter that is left out of an
/// ask takes its option with it, as in `--window {window}` or `--window={window}`. Within any other
/// argument it is empty.
class CommandTemplate {
 public:
  CommandTemplate(const std::vector<std::string>& arguments, const std::vector<std::string>& names);

  std::vector<std::string> filled(const Ask& ask) const;
  /// The marks, such as {name}, that no argument has.
  const std::vector<std::string>& unused() const { return unused_; }

 private:
  /// One text more than settings: each setting goes between two.
  struct Argument {
    std::vector<std::string> texts{""};
    std::vector<std::size_t> settings;
  };
  std::vector<std::string> names_;
  std::vector<Argument> arguments_;
  std::vector<std::string> unused_;
};

}  // namespace rotund
