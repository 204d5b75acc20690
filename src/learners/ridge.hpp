#pragma once

#include "core/archive.hpp"
#include "numeric/matrix.hpp"

namespace rotund {

/// Ridge regression of losses on actions, in O(n^2) an observation. With V = penalty I + sum a a',
/// it keeps a square root S of the inverse, S S' = V^-1, which stays valid under rounding.
class Ridge {
 public:
  Ridge(std::size_t dimension, double penalty);

  /// Returns a vector g such that V^-1 has just fallen by g g'. Valid until the next call.
  ConstSpan add(ConstSpan action, double loss);

  ConstSpan estimate() const { return estimate_; }
  const Matrix& root() const { return root_; }
  /// ln(det V / det(penalty I))
  double information() const { return information_; }

  void archive(Archive& archive) { archive(root_.values, estimate_, information_); }

 private:
  Matrix root_;
  Vector estimate_, whitened_, gain_;
  double information_ = 0;
};

}  // namespace rotund
