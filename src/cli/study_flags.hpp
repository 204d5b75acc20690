#pragma once

#include <memory>

#include "cli/flags.hpp"
#include "rotund/services/study.hpp"

// The arguments that the commands on studies share.
namespace rotund::cli {

/// Declares the positional STUDY, and returns the way to open it.
std::function<Study()> study_argument(Flags& flags);
std::shared_ptr<std::int64_t> id_argument(Flags& flags);
std::shared_ptr<double> loss_argument(Flags& flags);
std::function<NamedValues()> settings_argument(Flags& flags);
std::function<GuardValues()> guards_option(Flags& flags);
void worker_option(Flags& flags, std::string& worker);

/// The flags that define a study. They override its file of parameters.
struct StudyFlags {
  explicit StudyFlags(Flags& flags);
  StudyOptions options() const;

  std::filesystem::path space;
  StudyOptions given;
};

}  // namespace rotund::cli
