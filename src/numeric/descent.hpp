#pragma once

#include <functional>

#include "numeric/kernels.hpp"

namespace rotund {

/// Returns its value at a point, and writes its gradient.
using Smooth = std::function<double(ConstSpan point, Span slope)>;

/// Moves `point` downhill within a box by at most so many steps of L-BFGS-B. Returns the value
/// there.
double descend(const Smooth& function, Span point, ConstSpan low, ConstSpan high, int steps);

}  // namespace rotund
