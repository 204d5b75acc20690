#include "tuning/command/command_template.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/space/values.hpp"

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
                                 const std::vector<std::string>& names)
    : names_(names) {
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

std::vector<std::string> CommandTemplate::filled(const Ask& ask) const {
  const std::vector<Parameter> none;
  const std::vector<Parameter>& parameters = ask.space ? *ask.space : none;
  for (std::size_t i = 0; i < std::max(names_.size(), ask.action.size()); ++i) {
    if (i >= names_.size() || i >= ask.action.size() || name_of(parameters, i) != names_[i])
      refuse(ErrorCode::kConflict, "the study's parameters have changed; start tune again");
  }
  const auto is_option = [](const std::string& text) {
    return text.starts_with('-') && text != "--" && text.find(' ') == std::string::npos;
  };
  std::vector<std::string> command;
  bool after_option = false;
  for (const Argument& argument : arguments_) {
    std::string text = argument.texts[0];
    bool left_out = !argument.settings.empty();
    for (std::size_t k = 0; k < argument.settings.size(); ++k) {
      const std::size_t i = argument.settings[k];
      const double setting = ask.action[i];
      left_out = left_out && std::isnan(setting);
      if (!std::isnan(setting))
        text += text_of(ask.space ? value_of(parameters[i], setting) : setting);
      text += argument.texts[k + 1];
    }
    if (left_out && text.empty() && after_option) command.pop_back();
    after_option =
        argument.settings.empty() && is_option(text) && text.find('=') == std::string::npos;
    if (!left_out || command.empty() || !(text.empty() || is_option(text))) command.push_back(text);
  }
  return command;
}

}  // namespace rotund
