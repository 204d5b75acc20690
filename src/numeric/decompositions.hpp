#pragma once

#include "numeric/matrix.hpp"

namespace rotund {

/// A symmetric matrix as the sum of values[k] v_k v_k', where v_k is row k of `vectors`.
struct Eigensystem {
  Vector values;  ///< in rising order
  Matrix vectors;

  /// The matrix with the same vectors and these values.
  Matrix with_values(ConstSpan others) const;
};
Eigensystem eigensystem(const Matrix& symmetric);

/// A matrix as the sum of values[k] u_k w_k', with rows k of `left` and `right`. The
/// vectors of a value that is 0 to rounding are arbitrary.
struct SingularSystem {
  Vector values;  ///< in falling order
  Matrix left, right;

  /// Writes the matrix with the same vectors and these values, row by row.
  void with_values(ConstSpan others, Span out) const;
};
SingularSystem singular_system(ConstSpan matrix, std::size_t rows);

}  // namespace rotund
