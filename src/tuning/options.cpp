#include "tuning/options.hpp"

#include "core/refuse.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "rotund/services/study.hpp"
#include "tuning/space/parameter_keys.hpp"

namespace rotund {
namespace {

using Written = std::optional<Setting>;

bool maximizes(const Setting& goal) {
  const std::string word = lowercase(trimmed(goal.text()));
  if (word == "maximize" || word == "maximise") return true;
  if (word == "minimize" || word == "minimise") return false;
  refuse("{}={} must be minimize or maximize", goal.label(), excerpt(word));
}

Written unless_empty(const std::string& text) {
  return text.empty() ? Written() : Setting::of_text(text);
}

template <class T, class Write>
Written if_given(const std::optional<T>& value, Write write) {
  return value ? write(*value) : Written();
}

}  // namespace

const std::vector<StudyKey>& study_keys() {
  using Given = const Setting&;
  using Options = StudyOptions;
  static const std::vector<StudyKey> all{
      {"parameters", "", "",
       [](Given given, Options& to) { to.parameters = read_parameters(given); },
       [](const Options& from) {
         return from.parameters.empty() ? Written() : write_parameters(from.parameters);
       }},
      {"goal", "", "", [](Given given, Options& to) { to.maximize = maximizes(given); },
       [](const Options& from) {
         return if_given(from.maximize,
                         [](bool up) { return Setting::of_text(up ? "maximize" : "minimize"); });
       }},
      {"set", "SPEC", "The set (with --space, default lp:p=2); see 'rotund list sets'",
       [](Given given, Options& to) { to.set = given.text(); },
       [](const Options& from) { return unless_empty(from.set.spec); }},
      {"learner", "SPEC", "The learner (default auto); see 'rotund list learners'",
       [](Given given, Options& to) { to.learner = given.text(); },
       [](const Options& from) { return unless_empty(from.learner); }},
      {"seed", "S", "The seed of all random draws (default 0)",
       [](Given given, Options& to) { to.seed = parse_seed(given.label(), given.text()); },
       [](const Options& from) { return if_given(from.seed, Setting::of_whole<std::uint64_t>); }},
      {"expire_after", "SECONDS", "Give up asks that stay open longer (default: never)",
       [](Given given, Options& to) { to.expire_after = given.number(Range::above(0)); },
       [](const Options& from) { return if_given(from.expire_after, Setting::of_real); }}};
  return all;
}

void read_options(const Setting& table, StudyOptions& options) {
  std::vector<std::string> names;
  for (const StudyKey& key : study_keys()) names.emplace_back(key.name);
  table.expect_keys(names);
  for (const StudyKey& key : study_keys()) {
    if (const Setting* given = table.find(key.name)) key.read(*given, options);
  }
}

Setting write_options(const StudyOptions& options) {
  Setting table{.type = Setting::Type::kTable};
  for (const StudyKey& key : study_keys()) {
    if (Written written = key.write(options)) table.add(key.name, *std::move(written));
  }
  return table;
}

void check_same_options(const StudyOptions& given, const StudyOptions& stored,
                        const std::string& name) {
  for (const StudyKey& key : study_keys()) {
    const Written wanted = key.write(given), kept = key.write(stored);
    if (!wanted || wanted == kept) continue;
    std::string made = fmt::format("{} {}", kept ? "with other" : "without", key.name);
    if (kept && kept->children.empty())
      made = fmt::format("with the {} {}", key.name, excerpt(kept->scalar, 200));
    refuse(ErrorCode::kConflict,
           "{} was made {}; leave that option out to resume it, or choose another file", name,
           made);
  }
}

StudyOptions read_space(const std::filesystem::path& path) {
  StudyOptions options;
  read_options(read_settings(path), options);
  if (options.parameters.empty()) {
    refuse("{} has no parameters; add a [parameters.NAME] table with a value and a radius for each",
           path.string());
  }
  return options;
}

}  // namespace rotund
