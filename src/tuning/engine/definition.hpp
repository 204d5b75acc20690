#pragma once

#include "core/archive.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// What never changes in a study.
struct Definition {
  /// With every choice made. A custom set and the path are not stored.
  StudyOptions options;
  std::uint64_t dimension = 0;

  bool maximizes() const { return options.maximize.value_or(false); }
  void archive(Archive& archive);
};

}  // namespace rotund
