// In the old eigenvectors' basis the new matrix is D + z z'. Its eigenvalues are the roots of the
// secular equation 1 + sum z_i^2 / (d_i - x) = 0, one above each d_i, and the eigenvector of a root
// x has the entries z_i / (d_i - x).
#include "numeric/moving_eigensystem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace rotund {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// The root between the poles of rest + left_weight / (left - x) + right_weight / (right - x).
/// One of the poles is 0.
double two_pole_root(double rest, double left_weight, double left, double right_weight,
                     double right) {
  const double linear = rest * (left + right) + left_weight + right_weight;
  const double constant = left_weight * right + right_weight * left;
  const double root = std::sqrt(std::abs(linear * linear - 4 * constant * rest));
  return linear > 0 ? 2 * constant / (linear + root) : (linear - root) / (2 * rest);
}

}  // namespace

MovingEigensystem::MovingEigensystem(std::size_t size)
    : system_{Vector(size), Matrix::identity(size)},
      order_(size),
      mixing_(size * size),
      before_(size * size),
      after_(size * size) {
  moving_.reserve(size);
  for (Vector* each : {&poles_, &components_, &weights_, &origins_, &offsets_, &norms_})
    each->reserve(size);
}

void MovingEigensystem::add_outer(double sign, ConstSpan x) {
  deflate(sign, x);
  const std::size_t count = moving_.size();
  for (Vector* each : {&weights_, &origins_, &offsets_, &norms_}) each->resize(count);
  rotund::multiply(components_, components_, weights_);
  for (std::size_t k = 0; k < count; ++k) find_root(k);
  if (count > 0) mix_vectors();
  for (std::size_t k = 0; k < count; ++k)
    system_.values[moving_[k]] = sign * (origins_[k] + offsets_[k]);
  sort();
}

// A pair stays as it is if x has next to nothing along it. Of two nearly equal values, a rotation
// makes that true for one.
void MovingEigensystem::deflate(double sign, ConstSpan x) {
  moving_.clear();
  poles_.clear();
  components_.clear();
  const std::size_t size = x.size();
  const double length = euclidean_norm(x);
  const double tolerance = 4 * kEpsilon * std::max(max_abs(system_.values), length * length);
  for (std::size_t step = 0; step < size; ++step) {
    const std::size_t row = sign > 0 ? step : size - 1 - step;
    double pole = sign * system_.values[row];
    double component = dot(system_.vectors.row(row), x);
    if (!(std::abs(component) * length > tolerance)) continue;
    if (!moving_.empty()) {
      const double joint =
          std::sqrt(component * component + components_.back() * components_.back());
      const double cosine = component / joint;
      const double sine = components_.back() / joint;
      const double gap = pole - poles_.back();
      if (std::abs(gap * cosine * sine) <= tolerance) {
        rotate(cosine, sine, system_.vectors.row(moving_.back()), system_.vectors.row(row));
        system_.values[moving_.back()] = sign * (poles_.back() + gap * sine * sine);
        pole -= gap * sine * sine;
        component = joint;
        moving_.pop_back();
        poles_.pop_back();
        components_.pop_back();
      }
    }
    moving_.push_back(row);
    poles_.push_back(pole);
    components_.push_back(component);
  }
}

// Each step models the terms on either side by one pole, and solves that model within a bracket.
void MovingEigensystem::find_root(std::size_t k) {
  const bool last = k + 1 == poles_.size();
  const double gap =
      last ? std::accumulate(weights_.begin(), weights_.end(), 0.0) : poles_[k + 1] - poles_[k];
  double origin = poles_[k];
  double left = 0;
  double offset = last ? gap : gap / 2;
  PoleSums sums = pole_sums(poles_, weights_, origin, offset);
  if (!last && 1 + sums.left + sums.right < 0) {  // the root is nearer to the upper pole
    origin = poles_[k + 1];
    left = -gap;
    offset = -gap / 2;
  }
  const double right = left + gap;
  double low = left;
  double high = right;
  for (int step = 0; step < 200; ++step) {
    const double value = 1 + sums.left + sums.right;
    if (std::abs(value) <= 4 * kEpsilon * (1 - sums.left + sums.right)) break;
    (value > 0 ? high : low) = offset;
    const double to_left = left - offset;
    const double to_right = right - offset;
    // From afar, the two nearest terms themselves are the better model.
    const bool nearest = step == 0 && !last;
    const double left_term = nearest ? weights_[k] / to_left : sums.left_slope * to_left;
    const double right_term = nearest ? weights_[k + 1] / to_right : sums.right_slope * to_right;
    const double rest = value - left_term - right_term;
    const double next =
        last ? left_term * to_left / rest
             : two_pole_root(rest, left_term * to_left, left, right_term * to_right, right);
    if (step > 0 &&
        std::abs(next - offset) <= 1e-9 * std::abs(offset)) {  // the error is its square
      offset = next;
      break;
    }
    offset = next > low && next < high ? next : low + (high - low) / 2;
    sums = pole_sums(poles_, weights_, origin, offset);
  }
  origins_[k] = origin;
  offsets_[k] = offset;
}

// Gu and Eisenstat: the vectors come from the z for which the computed roots are exact, and so are
// orthogonal however close the roots lie.
void MovingEigensystem::mix_vectors() {
  const std::size_t count = moving_.size();
  const std::size_t size = system_.values.size();
  std::ranges::fill(weights_, 1.0);
  for (std::size_t k = 0; k < count; ++k) {
    const double origin = origins_[k];
    const double offset = offsets_[k];
    const double pole = poles_[k];
    const double own = weights_[k] * (offset - (pole - origin));
    for (std::size_t i = 0; i < count; ++i)
      weights_[i] *= ((poles_[i] - origin) - offset) / (poles_[i] - pole);
    weights_[k] = own;  // in place of the division by 0
  }
  std::ranges::fill(norms_, 0.0);
  for (std::size_t i = 0; i < count; ++i) {
    const double component = std::copysign(std::sqrt(std::abs(weights_[i])), components_[i]);
    const double pole = poles_[i];
    const Span row = Span(mixing_).subspan(i * count, count);
    for (std::size_t k = 0; k < count; ++k)
      row[k] = component / ((pole - origins_[k]) - offsets_[k]);
    for (std::size_t k = 0; k < count; ++k) norms_[k] += row[k] * row[k];
    std::ranges::copy(system_.vectors.row(moving_[i]), &before_[i * size]);
  }
  transposed_product(Span(mixing_).first(count * count), Span(before_).first(count * size), count,
                     after_);
  for (std::size_t k = 0; k < count; ++k) {
    scale(1 / std::sqrt(norms_[k]), Span(after_).subspan(k * size, size),
          system_.vectors.row(moving_[k]));
  }
}

void MovingEigensystem::sort() {
  if (std::ranges::is_sorted(system_.values)) return;
  const std::size_t size = order_.size();
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t row) { return system_.values[row]; });
  std::ranges::sort(system_.values);
  for (std::size_t k = 0; k < size; ++k)
    std::ranges::copy(system_.vectors.row(order_[k]), &after_[k * size]);
  system_.vectors.values.swap(after_);
}

}  // namespace rotund
