#include "tuning/command/command_template.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"

namespace rotund {
namespace {

class Marks {
 public:
  explicit Marks(const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string mark = "{" + names[i] + "}";
      exact_.emplace(mark, i);
      any_case_.emplace(lowercase(mark), i);
      longest_ = std::max(longest_, mark.size());
    }
  }

  /// The setting whose mark is at `at`.
  std::optional<std::size_t> find(std::string_view text, std::size_t at) const {
    if (text[at] != '{') return std::nullopt;
    const bool any_case = at == 0 || text[at - 1] != '$';
    const std::string_view rest = text.substr(at, longest_);
    for (auto end = rest.find('}'); end != std::string_view::npos; end = rest.find('}', end + 1)) {
      const std::string mark(rest.substr(0, end + 1));
      if (exact_.contains(mark)) return exact_.at(mark);
      if (any_case && any_case_.contains(lowercase(mark))) return any_case_.at(lowercase(mark));
    }
    return std::nullopt;
  }

 private:
  std::unordered_map<std::string, std::size_t> exact_, any_case_;
  std::size_t longest_ = 0;
};

}  // namespace

CommandTemplate::CommandTemplate(const std::vector<std::string>& arguments,
                                 const std::vector<std::string>& names) {
  const Marks marks(names);
  std::vector<bool> used(names.size());
  for (const std::string& text : arguments) {
    Argument& argument = arguments_.emplace_back();
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::optional<std::size_t> setting = marks.find(text, at);
      if (!setting) {
        argument.texts.back() += text[at];
        continue;
      }
      used[*setting] = true;
      argument.settings.push_back(*setting);
      argument.texts.emplace_back();
      at += names[*setting].size() + 1;
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!used[i]) unused_.push_back("{" + names[i] + "}");
  }
}

std::vector<std::string> CommandTemplate::filled(ConstSpan settings) const {
  std::vector<std::string> command;
  for (const Argument& argument : arguments_) {
    std::string& text = command.emplace_back(argument.texts[0]);
    for (std::size_t k = 0; k < argument.settings.size(); ++k)
      text += plain_decimal(settings[argument.settings[k]]) + argument.texts[k + 1];
  }
  return command;
}

}  // namespace rotund
