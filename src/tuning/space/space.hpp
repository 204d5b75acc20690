#pragma once

#include <unordered_map>

#include "numeric/random.hpp"
#include "sets/geometry.hpp"
#include "tuning/space/constraint.hpp"
#include "tuning/space/dependencies.hpp"

namespace rotund {

/// Equal settings, of which the same are left out.
bool same(ConstSpan a, ConstSpan b);

/// All the settings that a study may ask for, and a view of them as points with one coordinate for
/// each `Axis`. In settings, a choice is its index and a parameter that is left out is NaN.
class Space {
 public:
  /// `set` holds the parameters that have a radius, and is null if none has. Refuses parameters and
  /// constraints that contradict each other.
  Space(std::vector<Parameter> parameters, const std::vector<std::string>& constraints,
        GeometryPtr set);

  const SharedParameters& parameters() const { return parameters_; }
  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t size() const { return axes_.size(); }
  /// Legal: today's settings, as far as there are any.
  const Vector& start() const { return start_; }

  /// A parameter that is left out gets the coordinate of its usual setting.
  void encode(ConstSpan settings, Span point) const;
  /// Moves a point to a near one within the bounds, the set and the constraints.
  void confine(Span point) const;
  /// Legal settings near the point or, failing that, between it and `anchor`, which is legal. Steps
  /// round to the nearest, or with `random` up or down without bias.
  void decode(ConstSpan point, ConstSpan anchor, Span settings, Random* random = nullptr) const;
  /// Whether each parameter is in the ask for this point.
  void mark_active(ConstSpan point, std::vector<bool>& active) const;

  /// The user's values as legal settings. Those left out are refused, or are today's if `partial`.
  Vector settings_of(const NamedValues& values, bool partial) const;
  /// Settings of an earlier space, which may not be legal here. Nothing if they have no point.
  std::optional<Vector> carried_over(const SharedParameters& earlier, ConstSpan settings) const;
  /// Why the settings are not legal, or nothing.
  std::optional<std::string> fault_of(ConstSpan settings) const;

  /// The settings with the marked parameters back at today's values, each where that is legal.
  Vector returned(ConstSpan settings, const std::vector<bool>& marked) const;
  /// Whether the parameter has a value today, and another one in these settings.
  bool is_moved(ConstSpan settings, std::size_t axis) const;

  /// The share of the way from the set's centre to its edge.
  std::optional<double> reach(ConstSpan settings) const;
  std::vector<std::string> at_bounds(ConstSpan settings) const;

 private:
  void find_start();
  bool try_decode(Span point, Span settings, Random* random) const;
  void meet_constraints(Span point, bool reals_only) const;
  double breach(ConstSpan settings) const;
  bool step_towards_legal(Span settings) const;
  /// In radii from today's value.
  double offset_of(std::size_t axis, double setting) const;

  SharedParameters parameters_;
  std::unordered_map<std::string, std::size_t> places_;
  GeometryPtr set_;
  /// The axes that have a radius.
  std::vector<std::size_t> in_set_;
  std::vector<Axis> axes_;
  Dependencies dependencies_;
  std::vector<Constraint> constraints_;
  Vector start_, usual_point_;
};

}  // namespace rotund
