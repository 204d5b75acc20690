#include "tuning/options.hpp"

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "rotund/services/study.hpp"
#include "tuning/space/parameter_keys.hpp"
#include "tuning/space/parameter_table.hpp"

namespace rotund {
namespace {

using Written = std::optional<Setting>;

bool maximizes(const Setting& goal) {
  const std::string word = lowercase(trimmed(goal.text()));
  if (word == "maximize" || word == "maximise") return true;
  if (word == "minimize" || word == "minimise") return false;
  refuse("{}={} must be minimize or maximize", goal.label(), excerpt(word));
}

Aim aim_of(const Setting& aim) {
  if (!same_name(aim.text(), "final") && !same_name(aim.text(), "live"))
    refuse("{}={} must be final or live", aim.label(), excerpt(aim.text()));
  return same_name(aim.text(), "final") ? Aim::kFinal : Aim::kLive;
}

std::vector<std::string> texts_of(const Setting& given) {
  if (given.type != Setting::Type::kList) return {given.text()};
  std::vector<std::string> texts;
  texts.reserve(given.children.size());
  for (const Setting& item : given.children) texts.push_back(item.text());
  return texts;
}

Setting list_of(const std::vector<std::string>& texts) {
  Setting list{.type = Setting::Type::kList};
  for (const std::string& text : texts) list.add("", Setting::of_text(text));
  return list;
}

std::vector<Guard> guards_of(const Setting& table) {
  if (table.type != Setting::Type::kTable)
    refuse("{} must be a table for each guard, such as [guards.errors] with max = 0.01",
           table.label());
  if (table.children.size() > limits::kGuards)
    refuse("{} is past the limit of {} guards", table.label(), limits::kGuards);
  std::vector<Guard> guards;
  for (const Setting& entry : table.children) {
    if (trimmed(entry.key).empty() || entry.key.size() > limits::kNameBytes ||
        same_name(entry.key, "loss"))
      refuse("a guard needs a name of 1 to {} bytes other than loss, not '{}'", limits::kNameBytes,
             excerpt(entry.key));
    if (table.find(entry.key) != &entry) refuse("two guards are called {}", excerpt(entry.key));
    entry.expect_keys({"min", "max"});
    Guard& guard = guards.emplace_back(Guard{std::string(trimmed(entry.key))});
    if (const Setting* least = entry.find("min")) guard.min = least->number();
    if (const Setting* most = entry.find("max")) guard.max = most->number();
    if (!guard.min && !guard.max) refuse("the guard {} needs a max or a min", excerpt(guard.name));
    if (guard.min && guard.max && !(*guard.min < *guard.max))
      refuse("the guard {} needs its min below its max", excerpt(guard.name));
  }
  return guards;
}

Setting table_of(const std::vector<Guard>& guards) {
  Setting table{.type = Setting::Type::kTable};
  for (const Guard& guard : guards) {
    Setting limits{.type = Setting::Type::kTable};
    if (guard.min) limits.add("min", Setting::of_real(*guard.min));
    if (guard.max) limits.add("max", Setting::of_real(*guard.max));
    table.add(guard.name, std::move(limits));
  }
  return table;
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
      {"constraints", "", "", [](Given given, Options& to) { to.constraints = texts_of(given); },
       [](const Options& from) { return if_given(from.constraints, list_of); }},
      {"aim", "final|live",
       "The best recommendation at the end, or the least loss on the way (default: final where a "
       "budget is known)",
       [](Given given, Options& to) { to.aim = aim_of(given); },
       [](const Options& from) {
         return if_given(from.aim, [](Aim aim) {
           return Setting::of_text(aim == Aim::kFinal ? "final" : "live");
         });
       }},
      {"budget", "N", "The results that you mean to spend",
       [](Given given, Options& to) { to.budget = given.count(1, limits::kRounds); },
       [](const Options& from) { return if_given(from.budget, Setting::of_whole<std::int64_t>); }},
      {"control", "SHARE",
       "The share of asks, drawn at random, that are today's settings (default 0, or 0.1 with "
       "--tolerance)",
       [](Given given, Options& to) { to.control = given.number({0, 1, false, true}); },
       [](const Options& from) { return if_given(from.control, Setting::of_real); }},
      {"tolerance", "LOSS", "The most that tuning may cost an ask on average, in the loss's units",
       [](Given given, Options& to) { to.tolerance = given.number(Range::above(0)); },
       [](const Options& from) { return if_given(from.tolerance, Setting::of_real); }},
      {"guards", "", "", [](Given given, Options& to) { to.guards = guards_of(given); },
       [](const Options& from) { return if_given(from.guards, table_of); }},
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

void check_options(StudyOptions options) {
  options.parameters.clear();  // a space checks those, and there may be millions
  read_options(write_options(options), options);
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
           "{} was made {}; leave that option out to resume it, change the study, or choose "
           "another file",
           name, made);
  }
}

StudyOptions read_space(const std::filesystem::path& path) {
  StudyOptions options;
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".csv" || extension == ".tsv") {
    options.parameters = read_parameter_table(path);
  } else {
    read_options(read_settings(path), options);
  }
  if (options.parameters.empty()) {
    refuse(
        "{} has no parameters; add a [parameters.NAME] table for each, with min and max, or "
        "choices, or a value and a radius",
        path.string());
  }
  return options;
}

}  // namespace rotund
