#include "cli/study_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuning/options.hpp"

namespace rotund::cli {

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

std::shared_ptr<double> loss_argument(Flags& flags) {
  auto loss = std::make_shared<double>();
  flags.number({"loss", "LOSS", "The measured value", true}, *loss);
  return loss;
}

StudyFlags::StudyFlags(Flags& flags) {
  flags.text({"--space", "FILE", "The parameters, as TOML or as a CSV table"}, space);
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

StudyOptions StudyFlags::options() const {
  if (space.empty()) return given;
  StudyOptions merged = read_space(space);
  read_options(write_options(given), merged);
  merged.path = given.path;
  if (!merged.constraints) merged.constraints.emplace();  // the file has all that there are
  return merged;
}

}  // namespace rotund::cli
