#include "simulation/losses/losses.hpp"

#include "core/refuse.hpp"

namespace rotund {

Vector random_cost(const Geometry& set, double norm, std::size_t active, Random& random) {
  Vector cost(set.dimension());
  random.fill_direction(Span(cost).first(active));
  const double size = set.polar_norm(cost);
  if (size == 0) refuse("every action of the set has a loss of 0, so there is nothing to learn");
  scale(norm / size, cost, cost);
  return cost;
}

}  // namespace rotund
