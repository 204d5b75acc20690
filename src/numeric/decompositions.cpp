#include "numeric/decompositions.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/interrupt.hpp"

namespace rotund {
namespace {

ConstSpan entries(const auto& dense) {
  return {dense.data(), static_cast<std::size_t>(dense.size())};
}

/// Eigen stores columns together, so its columns are our rows.
Matrix columns_as_rows(const Eigen::MatrixXd& dense) {
  return {static_cast<std::size_t>(dense.cols()), static_cast<std::size_t>(dense.rows()),
          entries(dense)};
}

void weighted_outer_sum(ConstSpan weights, Matrix left, const Matrix& right, Span out) {
  for (std::size_t k = 0; k < left.rows; ++k) scale(weights[k], left.row(k), left.row(k));
  transposed_product(left.values, right.values, left.rows, out);
}

/// Rotates pairs of rows, and the same pairs of `basis`, until all are orthogonal or negligible.
/// Returns their squared lengths.
Vector orthogonalise(Matrix& rows, Matrix& basis) {
  Vector squares(rows.rows);
  for (std::size_t k = 0; k < rows.rows; ++k) squares[k] = dot(rows.row(k), rows.row(k));
  const double negligible = 1e-32 * std::ranges::max(squares);
  bool turned = true;
  for (int sweep = 0; sweep < 30 && std::exchange(turned, false); ++sweep) {
    for (std::size_t i = 0; i < rows.rows; ++i) {
      for (std::size_t j = 0; j < i && squares[i] > negligible; ++j) {
        const double overlap = dot(rows.row(i), rows.row(j));
        if (squares[j] <= negligible || !(overlap * overlap > 1e-28 * squares[i] * squares[j]))
          continue;
        const double spread = (squares[j] - squares[i]) / (2 * overlap);
        const double tangent =
            std::copysign(1 / (std::abs(spread) + std::hypot(1.0, spread)), spread);
        const double cosine = 1 / std::hypot(1.0, tangent);
        rotate(cosine, cosine * tangent, rows.row(i), rows.row(j));
        rotate(cosine, cosine * tangent, basis.row(i), basis.row(j));
        for (const std::size_t k : {i, j}) squares[k] = dot(rows.row(k), rows.row(k));
        turned = true;
      }
    }
  }
  return squares;
}

Eigensystem solved(const Matrix& symmetric) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd::Map(symmetric.values.data(), size, size));
  const ConstSpan values = entries(solver.eigenvalues());
  return {{values.begin(), values.end()}, columns_as_rows(solver.eigenvectors())};
}

}  // namespace

Matrix Eigensystem::with_values(ConstSpan others) const {
  return abandonable([rows = vectors, weights = Vector(others.begin(), others.end())] {
    Matrix matrix(rows.columns, rows.columns);
    weighted_outer_sum(weights, rows, rows, matrix.values);
    return matrix;
  });
}

Eigensystem eigensystem(const Matrix& symmetric) {
  constexpr std::size_t kQuickSize = 300;
  if (symmetric.rows <= kQuickSize) return solved(symmetric);
  return abandonable([symmetric] { return solved(symmetric); });
}

void SingularSystem::with_values(ConstSpan others, Span out) const {
  weighted_outer_sum(others, left, right, out);
}

// The Gram matrix's eigenvectors make the rows nearly orthogonal, but blur the small singular
// values. A sweep or two of Jacobi's rotations restore those.
SingularSystem singular_system(ConstSpan matrix, std::size_t rows) {
  const std::size_t columns = matrix.size() / rows;
  const bool tall = rows > columns;
  const double unit = max_abs(matrix) > 0 ? max_abs(matrix) : 1;
  Matrix given(rows, columns);
  std::ranges::transform(matrix, given.values.begin(), [&](double entry) { return entry / unit; });
  Matrix flipped(columns, rows);
  transpose(given.values, rows, flipped.values);
  const Matrix& wide = tall ? flipped : given;
  const Matrix& upright = tall ? given : flipped;
  const std::size_t size = wide.rows;

  Matrix square(size, size);
  transposed_product(upright, upright, square);
  Matrix basis = eigensystem(square).vectors;
  transpose(basis.values, size, square.values);
  Matrix turned(size, wide.columns);
  transposed_product(square, wide, turned);
  const Vector squares = orthogonalise(turned, basis);

  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t k) { return squares[k]; });
  SingularSystem system{Vector(size), Matrix(size, size), Matrix(size, wide.columns)};
  for (std::size_t k = 0; k < size; ++k) {
    const double value = std::sqrt(squares[order[k]]);
    system.values[k] = unit * value;
    std::ranges::copy(basis.row(order[k]), system.left.row(k).begin());
    if (value > 0) scale(1 / value, turned.row(order[k]), system.right.row(k));
  }
  if (tall) std::swap(system.left, system.right);
  return system;
}

}  // namespace rotund
