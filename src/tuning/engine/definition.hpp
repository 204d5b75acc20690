#pragma once

#include "core/archive.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// What never changes in a study.
struct Definition {
  /// Specs with every choice made. The set's is empty for a custom set.
  std::string set, learner;
  std::uint64_t dimension = 0, seed = 0;
  bool maximize = false;
  /// In seconds; 0 for never.
  double expire_after = 0;
  std::vector<Parameter> parameters;

  /// The parameter's name, or x0, x1, ... where there are none.
  std::string name_of(std::size_t coordinate) const;
  void archive(Archive& archive);
};

}  // namespace rotund
