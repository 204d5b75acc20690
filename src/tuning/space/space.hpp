#pragma once

#include <variant>

#include "numeric/random.hpp"
#include "rotund/study/study_types.hpp"
#include "sets/geometry.hpp"

namespace rotund {

/// Refuses parameters that contradict themselves or each other.
void check_parameters(const std::vector<Parameter>& parameters);

/// A setting in its own type, for JSON, CSV, Python and a program's arguments.
using Value = std::variant<std::int64_t, double>;
Value value_of(const Parameter& parameter, double setting);

/// The parameter's name, or x0, x1, ... where there are none.
std::string name_of(const std::vector<Parameter>& parameters, std::size_t coordinate);

/// Turns points into the user's settings and back: 0 is today's values, and a coordinate of 1
/// is one radius. Without parameters, points are settings already.
class Space {
 public:
  Space(std::vector<Parameter> parameters, GeometryPtr set);

  /// Moves a point of the set within the hard bounds, without leaving the set.
  void confine(Span point) const;
  /// For a confined point. Steps round to the nearest, or with `random` up or down without bias,
  /// which lets a learner feel a slope within one step.
  void decode(Span point, Random* random = nullptr) const;
  /// The point that was played. False if the settings break a hard bound.
  bool encode(ConstSpan settings, Span point) const;
  std::vector<std::string> at_bounds(ConstSpan settings) const;

 private:
  std::vector<Parameter> parameters_;
  GeometryPtr set_;
  /// The hard bounds, as coordinates.
  Vector lowest_, highest_;
};

}  // namespace rotund
