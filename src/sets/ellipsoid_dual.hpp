#pragma once

#include "sets/affine.hpp"

namespace rotund {

/// For the unit ball stretched along its axes: O(1) a change.
std::unique_ptr<DualState> make_stretched_dual(ConstSpan axes);

/// For the unit ball under `root` = A^(-1/2), with `inverse` = A^-1: O(n) a change.
std::unique_ptr<DualState> make_ellipsoid_dual(const AffineMap& root, const Matrix& inverse);

}  // namespace rotund
