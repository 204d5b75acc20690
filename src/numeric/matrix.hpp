#pragma once

#include <cstddef>

#include "numeric/kernels.hpp"

namespace rotund {

/// A dense matrix, stored row by row.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}
  Matrix(std::size_t row_count, std::size_t column_count, ConstSpan entries)
      : rows(row_count), columns(column_count), values(entries.begin(), entries.end()) {}
  static Matrix identity(std::size_t size, double diagonal = 1);

  double& operator()(std::size_t i, std::size_t j) { return values[i * columns + j]; }
  double operator()(std::size_t i, std::size_t j) const { return values[i * columns + j]; }
  Span row(std::size_t i) { return Span(values).subspan(i * columns, columns); }
  ConstSpan row(std::size_t i) const { return ConstSpan(values).subspan(i * columns, columns); }

  /// out = M x
  void apply(ConstSpan x, Span out) const;
  /// out = M' x
  void apply_transposed(ConstSpan x, Span out) const;
  /// M += weight x y'
  void add_outer(double weight, ConstSpan x, ConstSpan y);

  std::size_t rows = 0, columns = 0;
  Vector values;
};

/// out = a' b, where `out` has its shape already and is neither of the two.
void transposed_product(const Matrix& a, const Matrix& b, Matrix& out);
void transpose(ConstSpan matrix, std::size_t rows, Span out);

/// Replaces the lower triangle of a symmetric matrix by L, with L L' equal to the matrix.
/// False if it is not positive definite.
bool cholesky(Matrix& matrix);
/// x = L^-1 x
void solve_lower(const Matrix& factor, Span x);
/// x = L'^-1 x
void solve_lower_transposed(const Matrix& factor, Span x);

}  // namespace rotund
