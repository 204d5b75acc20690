#pragma once

#include <algorithm>

#include "numeric/kernels.hpp"

namespace rotund {

/// A view of an action: `factor` times a dense vector or, if that is empty, times one axis.
struct Action {
  ConstSpan dense;
  double factor = 1;
  std::size_t axis = 0;

  static Action on_axis(std::size_t axis, double value) { return {{}, value, axis}; }

  double loss(ConstSpan cost) const {
    return factor * (dense.empty() ? cost[axis] : dot(dense, cost));
  }

  void add_to(Span sum, double weight) const {
    if (dense.empty()) {
      sum[axis] += weight * factor;
    } else {
      add_scaled(weight * factor, dense, sum);
    }
  }

  void write(Span out) const {
    if (!dense.empty()) return scale(factor, dense, out);
    std::ranges::fill(out, 0.0);
    out[axis] = factor;
  }
};

}  // namespace rotund
