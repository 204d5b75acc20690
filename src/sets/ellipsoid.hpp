#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// {x : x'Ax <= 1}. Refuses a matrix that is not symmetric and positive definite.
GeometryPtr make_ellipsoid(const Matrix& matrix);

/// The ellipsoid with these semi-axes along the coordinates.
GeometryPtr make_diagonal_ellipsoid(Vector axes);

/// The matrix A of the ellipsoid with these semi-axes, along directions that `seed` draws.
Matrix rotated_ellipsoid_matrix(ConstSpan axes, std::uint64_t seed);

}  // namespace rotund
