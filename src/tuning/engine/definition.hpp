#pragma once

#include "core/archive.hpp"
#include "rotund/study/study_types.hpp"

namespace rotund {

/// What a study is, from one ask on. A change adds another.
struct Definition {
  /// With every choice made. A custom set and the path are not stored.
  StudyOptions options;
  std::uint64_t dimension = 0;
  std::int64_t first_id = 0;

  bool maximizes() const { return options.maximize.value_or(false); }
  double control() const { return options.control.value_or(0); }
  const std::vector<Guard>& guards() const;
  /// Whether a new study of it keeps anything that format 1 cannot hold.
  bool needs_format_2() const;
  void archive(Archive& archive);
};

/// The values of one definition's guards, as those of another. NaN for a guard that is new.
std::vector<double> carried_guards(const Definition& from, std::span<const double> values,
                                   const Definition& to);

}  // namespace rotund
