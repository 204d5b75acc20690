#pragma once

#include "robust/problem/features.hpp"
#include "rotund/services/data_source.hpp"

namespace rotund {

/// What `fit` and `predict` make of a `DataSource`.
struct Dataset {
  std::string name;
  robust::FeaturesPtr features;
  std::vector<std::string> feature_names;
  /// Empty if there are none. If there are levels, these index them.
  Vector targets;
  std::vector<std::string> levels;
  /// Of a LIBSVM file.
  std::optional<int> first_index;
  std::size_t skipped_rows = 0;

  /// A target as it was written.
  std::string label(double target) const;
};

bool holds_libsvm(const DataSource& data);
/// `first_index` fixes how a LIBSVM file numbers its features.
Dataset load_dataset(const DataSource& data, std::optional<int> first_index = {});

}  // namespace rotund
