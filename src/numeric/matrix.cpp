#include "numeric/matrix.hpp"

#include <algorithm>
#include <cmath>

namespace rotund {

Matrix Matrix::identity(std::size_t size, double diagonal) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix(i, i) = diagonal;
  return matrix;
}

void Matrix::apply(ConstSpan x, Span out) const {
  for (std::size_t i = 0; i < rows; ++i) out[i] = dot(row(i), x);
}

void Matrix::apply_transposed(ConstSpan x, Span out) const {
  std::ranges::fill(out, 0.0);
  for (std::size_t i = 0; i < rows; ++i) {
    if (x[i] != 0) add_scaled(x[i], row(i), out);
  }
}

void Matrix::add_outer(double weight, ConstSpan x, ConstSpan y) {
  for (std::size_t i = 0; i < rows; ++i) add_scaled(weight * x[i], y, row(i));
}

void transposed_product(const Matrix& a, const Matrix& b, Matrix& out) {
  transposed_product(a.values, b.values, a.rows, out.values);
}

void transpose(ConstSpan matrix, std::size_t rows, Span out) {
  const std::size_t columns = matrix.size() / rows;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) out[j * rows + i] = matrix[i * columns + j];
  }
}

bool cholesky(Matrix& matrix) {
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    const Span known = matrix.row(i).first(i);
    solve_lower(matrix, known);
    const double pivot = matrix(i, i) - dot(known, known);
    if (!(pivot > 0)) return false;
    matrix(i, i) = std::sqrt(pivot);
  }
  return true;
}

void solve_lower(const Matrix& factor, Span x) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = (x[i] - dot(x.first(i), factor.row(i))) / factor(i, i);
  }
}

void solve_lower_transposed(const Matrix& factor, Span x) {
  for (std::size_t i = x.size(); i-- > 0;) {
    x[i] /= factor(i, i);
    add_scaled(-x[i], factor.row(i).first(i), x);
  }
}

}  // namespace rotund
