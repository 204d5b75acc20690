#include "sets/polytopes.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace rotund {

double Simplex::support(ConstSpan direction, Span maximiser) const {
  const auto top = std::ranges::max_element(direction);
  const double value = *top;
  if (!maximiser.empty()) {
    Action::on_axis(static_cast<std::size_t>(top - direction.begin()), 1).write(maximiser);
  }
  return value;
}

Vector Simplex::centre() const {
  Vector uniform(dimension(), 1 / static_cast<double>(dimension()));
  return uniform;
}

std::optional<Matrix> Simplex::listed_actions() const {
  if (dimension() > limits::kDenseDimension) return std::nullopt;
  return Matrix::identity(dimension());
}

double FiniteSet::support(ConstSpan direction, Span maximiser) const {
  std::size_t best = 0;
  double most = dot(actions_.row(0), direction);
  for (std::size_t j = 1; j < actions_.rows; ++j) {
    const double value = dot(actions_.row(j), direction);
    if (value > most) most = value, best = j;
  }
  if (!maximiser.empty()) std::ranges::copy(actions_.row(best), maximiser.begin());
  return most;
}

Vector FiniteSet::centre() const {
  Vector mean(dimension());
  actions_.apply_transposed(Vector(actions_.rows, 1 / static_cast<double>(actions_.rows)), mean);
  return mean;
}

Radii FiniteSet::euclidean_radii() const {
  double longest = 0;
  for (std::size_t j = 0; j < actions_.rows; ++j)
    longest = std::max(longest, euclidean_norm(actions_.row(j)));
  return {0, longest};
}

}  // namespace rotund
