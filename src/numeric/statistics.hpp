#pragma once

#include <cmath>

#include "core/archive.hpp"
#include "numeric/kernels.hpp"

namespace rotund {

/// A running mean and spread, by Welford's recurrence.
struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(double value) {
    count += 1;
    const double step = value - mean;
    mean += step / count;
    squares += step * (value - mean);
  }
  void merge(const Moments& other);
  /// Of the mean; 0 for a single value.
  double standard_error() const { return count > 1 ? std::sqrt(squares / (count - 1) / count) : 0; }
  void archive(Archive& archive) { archive(count, mean, squares); }
};

/// With linear interpolation, as NumPy's default.
double quantile(ConstSpan sorted, double share);

/// The chance that Student's t with `freedom` degrees of freedom lies beyond +-t.
double student_tail(double t, double freedom);
/// The t at which `student_tail` is `chance`.
double student_critical(double chance, double freedom);

}  // namespace rotund
