#include "tuning/tuners/hybrid/ellipsoid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rotund::hybrid {
namespace {

constexpr std::size_t kMostTurned = 48;  // beyond, pairs are too many to learn or to afford
constexpr double kMostPressure = 1;      // at once, so that the shape stays an ellipsoid
constexpr double kThinnest = 1e-12;      // of an axis's variance is its own

}  // namespace

Ellipsoid::Ellipsoid(std::size_t axes) : widths_(axes, 1), axis_pressure_(axes) {
  if (axes < 2 || axes > kMostTurned) return;
  factor_ = Matrix::identity(axes);
  pair_pressure_ = Matrix(axes, axes);
}

void Ellipsoid::reset(ConstSpan widths) {
  *this = Ellipsoid(widths.size());
  widths_.assign(widths.begin(), widths.end());
  for (std::size_t i = 0; i < factor_.rows; ++i) factor_(i, i) = widths[i];
}

void Ellipsoid::stretch(Span vector) const {
  if (!turns()) return multiply(widths_, vector, vector);
  for (std::size_t i = vector.size(); i-- > 0;) vector[i] = dot(factor_.row(i), vector);
}

void Ellipsoid::spread(Span vector) const {
  turns() ? factor_.apply_transposed(Vector(vector.begin(), vector.end()), vector)
          : stretch(vector);
  stretch(vector);
}

void Ellipsoid::unstretch(Span vector) const {
  if (turns()) return solve_lower(factor_, vector);
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] /= widths_[i];
}

void Ellipsoid::press(ConstSpan direction, double axis_weight, double pair_weight) {
  for (std::size_t i = 0; i < direction.size(); ++i)
    axis_pressure_[i] += axis_weight * direction[i] * direction[i];
  if (turns()) pair_pressure_.add_outer(pair_weight, direction, direction);
}

double Ellipsoid::log_volume() const {
  double total = 0;
  for (std::size_t i = 0; i < widths_.size(); ++i)
    total += std::log(turns() ? factor_(i, i) : widths_[i]);
  return total;
}

double Ellipsoid::reshape(double factor, ConstSpan narrowest, double widest) {
  const auto axes = static_cast<double>(widths_.size());
  const double before = log_volume();
  const double mean = std::accumulate(axis_pressure_.begin(), axis_pressure_.end(), 0.0) / axes;
  for (double& pressure : axis_pressure_)
    pressure = std::exp(std::clamp(mean - pressure, -kMostPressure, kMostPressure) / 2);
  if (turns()) {
    turn(factor, narrowest, widest);
  } else {
    for (std::size_t i = 0; i < widths_.size(); ++i)
      widths_[i] =
          std::max(std::min(widths_[i] * factor * axis_pressure_[i], widest), narrowest[i]);
  }
  std::ranges::fill(axis_pressure_, 0.0);
  return std::exp((log_volume() - before) / axes);
}

void Ellipsoid::turn(double factor, ConstSpan narrowest, double widest) {
  const std::size_t axes = widths_.size();
  Matrix& change = pair_pressure_;
  for (std::size_t i = 0; i < axes; ++i) change(i, i) = 0;
  scale(-0.5 / std::max(1.0, euclidean_norm(change.values) / kMostPressure), change.values,
        change.values);
  for (std::size_t i = 0; i < axes; ++i) change(i, i) = axis_pressure_[i];
  Matrix turned(axes, axes), root(axes, axes);
  transpose(factor_.values, axes, turned.values);
  transposed_product(change, turned, root);
  transposed_product(root, root, turned);
  std::ranges::fill(change.values, 0.0);

  // An axis at a limit loses some of its correlations too, which nothing else would hold in check.
  Vector shares(axes);
  for (std::size_t i = 0; i < axes; ++i) {
    const double wanted = factor * std::sqrt(turned(i, i));
    widths_[i] = std::max(std::min(wanted, widest), narrowest[i]);
    const double held = widths_[i] / wanted;
    shares[i] = factor * std::min(held * held, 1.0);
  }
  for (std::size_t i = 0; i < axes; ++i) {
    for (std::size_t k = 0; k < axes; ++k)
      turned(i, k) = k < i ? turned(i, k) * shares[i] * shares[k] : 0;
    turned(i, i) = widths_[i] * widths_[i] * (1 + kThinnest);
  }
  cholesky(turned) ? void(factor_ = std::move(turned)) : reset(Vector(widths_));
}

void Ellipsoid::archive(Archive& archive) {
  archive(widths_, axis_pressure_, factor_.values, pair_pressure_.values);
}

}  // namespace rotund::hybrid
