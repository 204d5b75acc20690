#pragma once

#include "core/archive.hpp"

namespace rotund {

/// Says when a running sum must be recomputed. Each update rounds in proportion to the sum's size
/// at the time, so the error shows after very many updates, or at once after a cancellation.
template <class Real = double>
struct Wear {
  /// Records an update that left the sum at `size`. True while the sum can be trusted.
  auto bears(const Real& size) {
    const Real square = size * size;
    squares = squares + square;
    return squares < budget * square;
  }
  void reset(const Real& size) { squares = size * size; }
  void archive(Archive& archive) { archive(squares); }

  /// About this many updates at one size are allowed, for an error of sqrt(budget) roundings.
  double budget;
  Real squares = 0;
};

}  // namespace rotund
