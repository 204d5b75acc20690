#pragma once

#include <memory>

#include "sets/dual_state.hpp"

namespace rotund {

/// For a dual exponent q > 2. A change updates the eigensystem of the smaller Gram matrix, where
/// the support function would factorise afresh.
std::unique_ptr<DualState> make_schatten_dual(std::size_t rows, std::size_t columns, double q);

}  // namespace rotund
