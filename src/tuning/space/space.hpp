#pragma once

#include "numeric/random.hpp"
#include "rotund/study/study_types.hpp"
#include "sets/geometry.hpp"

namespace rotund {

/// Refuses parameters that contradict themselves or each other.
void check_parameters(const std::vector<Parameter>& parameters);

/// Turns a learner's points into the user's settings: 0 is today's values, and a coordinate of 1
/// is one radius. Without parameters, points are settings already.
class Space {
 public:
  Space(std::vector<Parameter> parameters, GeometryPtr set);

  /// Moves a point of the set within the hard bounds, without leaving the set.
  void confine(Span point) const;
  /// For a confined point. Steps round to the nearest, or with `random` up or down without bias,
  /// which lets a learner feel a slope within one step.
  void to_settings(Span point, Random* random = nullptr) const;
  std::vector<std::string> at_bounds(ConstSpan settings) const;

 private:
  std::vector<Parameter> parameters_;
  GeometryPtr set_;
  /// The hard bounds, as coordinates.
  Vector lowest_, highest_;
};

}  // namespace rotund
