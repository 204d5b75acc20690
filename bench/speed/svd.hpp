#pragma once

#include "numeric/matrix.hpp"

namespace rotund::bench {

/// LAPACK's divide-and-conquer SVD of a square matrix, with both sets of vectors.
/// Returns the largest singular value.
double full_svd(Matrix matrix);

}  // namespace rotund::bench
