#pragma once

#include "io/settings.hpp"
#include "rotund/study/study_types.hpp"

// Space files, flags and Python's arguments all reach a study as a `Setting` tree, through one
// table.
namespace rotund {

struct StudyKey {
  std::string_view name;
  /// Of its flag. Both are empty if it has none.
  std::string_view placeholder, help;
  void (*read)(const Setting&, StudyOptions&);
  /// Nothing if the option is not given.
  std::optional<Setting> (*write)(const StudyOptions&);
};

const std::vector<StudyKey>& study_keys();

/// Overwrites the options that `table` gives.
void read_options(const Setting& table, StudyOptions& options);
Setting write_options(const StudyOptions& options);

/// Holds options from C++ to the rules of their keys.
void check_options(StudyOptions options);

/// Refuses an option that is given and differs from the stored one. `name` is the study's.
void check_same_options(const StudyOptions& given, const StudyOptions& stored,
                        const std::string& name);

}  // namespace rotund
