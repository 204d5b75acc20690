#pragma once

#include "numeric/random.hpp"
#include "sets/geometry.hpp"
#include "tuning/space/grid.hpp"

namespace rotund {

/// Parameters that all have a radius, as a bandit learner sees them: 0 is today's values, and a
/// coordinate of 1 is one radius. Without parameters, points are settings already. Stored studies
/// depend on every bit of this arithmetic.
class Ball {
 public:
  Ball(std::vector<Parameter> parameters, GeometryPtr set);

  bool bare() const { return parameters_.empty(); }
  /// Moves a point of the set within the hard bounds, without leaving the set.
  void confine(Span point) const;
  /// For a confined point. Steps round to the nearest, or with `random` up or down without bias,
  /// which lets a learner feel a slope within one step.
  void decode(Span point, Random* random = nullptr) const;

 private:
  std::vector<Parameter> parameters_;
  GeometryPtr set_;
  /// The hard bounds, as coordinates.
  Vector lowest_, highest_;
  std::vector<Grid> grids_;
};

}  // namespace rotund
