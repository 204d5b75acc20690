#include "sets/ellipsoid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arguments.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/random.hpp"
#include "sets/affine.hpp"
#include "sets/ellipsoid_dual.hpp"
#include "sets/lp_ball.hpp"

namespace rotund {
namespace {

/// The unit ball under M = A^(-1/2).
class Ellipsoid final : public Image {
 public:
  struct Sizes {
    Radii axes;
    double probe_radius, outer_radius;
  };

  /// `inverse` is A^-1, and empty where the map is diagonal.
  Ellipsoid(std::size_t dimension, std::shared_ptr<const AffineMap> map, Sizes sizes,
            Matrix inverse = {})
      : Image({std::make_shared<LpBall>(dimension, 2), std::move(map)}),
        sizes_(sizes),
        inverse_(std::move(inverse)) {}

  SetConstants constants() const override {
    return {.probe_radius = sizes_.probe_radius,
            .alpha = 1,
            .inner_radius = sizes_.axes.inner,
            .outer_radius = sizes_.outer_radius};
  }
  Radii euclidean_radii() const override { return sizes_.axes; }
  std::optional<Frame> rounding() const override { return frame(); }
  std::unique_ptr<DualState> dual_state() const override {
    const AffineMap& map = *frame().map;
    return map.diagonal() ? make_stretched_dual(map.stretch()) : make_ellipsoid_dual(map, inverse_);
  }

 private:
  Sizes sizes_;
  Matrix inverse_;
};

/// Evens out the rounding of a matrix that was saved with few digits.
Matrix symmetrised(Matrix matrix) {
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double size = std::sqrt(std::abs(matrix(i, i) * matrix(j, j)));
      if (std::abs(matrix(i, j) - matrix(j, i)) > 1e-5 * size) {
        refuse(
            "ellipsoid: the matrix must be symmetric, but ({0}, {1}) is {2} and ({1}, {0}) is {3}",
            i + 1, j + 1, matrix(i, j), matrix(j, i));
      }
      matrix(i, j) = matrix(j, i) = (matrix(i, j) + matrix(j, i)) / 2;
    }
  }
  return matrix;
}

double largest_diagonal(const Matrix& matrix) {
  double largest = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) largest = std::max(largest, matrix(i, i));
  return largest;
}

Matrix power_of(const Eigensystem& system, double exponent) {
  Vector powers = system.values;
  for (double& value : powers) value = std::pow(value, exponent);
  return system.with_values(powers);
}

void check_dense(std::size_t dimension) {
  check_count("a dense ellipsoid's n", static_cast<std::int64_t>(dimension), 1,
              limits::kDenseDimension);
}

}  // namespace

GeometryPtr make_ellipsoid(const Matrix& matrix) {
  const std::size_t n = matrix.rows;
  if (matrix.columns != n) {
    refuse("ellipsoid: the matrix must be square, but has {} rows and {} columns", n,
           matrix.columns);
  }
  check_dense(n);
  Vector axes;
  for (std::size_t i = 0; i < n; ++i) {
    Range::size().check(
        fmt::format("ellipsoid: the matrix must be positive definite, so entry ({0}, {0})", i + 1),
        matrix(i, i));
    axes.push_back(1 / std::sqrt(matrix(i, i)));
  }
  if (static_cast<std::size_t>(std::ranges::count(matrix.values, 0.0)) == n * n - n) {
    return make_diagonal_ellipsoid(std::move(axes));
  }
  const Eigensystem system = eigensystem(symmetrised(matrix));
  const double least = system.values.front();
  const double most = system.values.back();
  if (!(least > 1e-13 * most)) {
    refuse(
        "ellipsoid: the matrix must be positive definite, but its eigenvalues run from {:.3g} to "
        "{:.3g}",
        least, most);
  }
  Matrix inverse = power_of(system, -1);
  const Ellipsoid::Sizes sizes{{1 / std::sqrt(most), 1 / std::sqrt(least)},
                               std::ranges::min(axes),
                               std::sqrt(largest_diagonal(inverse))};
  return std::make_shared<Ellipsoid>(
      n, std::make_shared<AffineMap>(power_of(system, -0.5), power_of(system, 0.5)), sizes,
      std::move(inverse));
}

GeometryPtr make_diagonal_ellipsoid(Vector axes) {
  const std::size_t n = axes.size();
  const auto [shortest, longest] = std::ranges::minmax(axes);
  return std::make_shared<Ellipsoid>(n, std::make_shared<AffineMap>(std::move(axes)),
                                     Ellipsoid::Sizes{{shortest, longest}, shortest, longest});
}

Matrix rotated_ellipsoid_matrix(ConstSpan axes, std::uint64_t seed) {
  check_dense(axes.size());
  // The eigenvectors of a symmetric Gaussian matrix are a uniformly random basis.
  Matrix gaussian(axes.size(), axes.size());
  Random random(seed, 0, Purpose::kInstance);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) gaussian(i, j) = gaussian(j, i) = random.normal();
    gaussian(i, i) = std::numbers::sqrt2 * random.normal();
  }
  Eigensystem system = eigensystem(gaussian);
  std::ranges::copy(axes, system.values.begin());
  return power_of(system, -2);
}

}  // namespace rotund
