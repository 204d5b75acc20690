#pragma once

#include "numeric/kernels.hpp"
#include "tuning/space/grid.hpp"

namespace rotund {

/// One parameter as a coordinate, which runs from 0 to 1 over all that the parameter may be. That
/// of a category is its index.
class Axis {
 public:
  enum class Kind : std::uint8_t { kFixed, kReal, kStepped, kOrdered, kCategory };

  /// `extent` is how many radii the set reaches along it.
  Axis(const Parameter& parameter, double extent);

  Kind kind() const { return kind_; }
  /// It has an order, and room to move.
  bool numeric() const { return kind_ != Kind::kFixed && kind_ != Kind::kCategory; }
  bool discrete() const { return kind_ == Kind::kStepped || kind_ == Kind::kOrdered; }
  /// Of a category.
  std::size_t levels() const { return levels_; }
  /// Today's setting, or the middle or the first choice where there is none.
  double usual() const { return usual_; }

  /// Fixes it at the usual setting.
  void hold() { kind_ = Kind::kFixed; }

  double coordinate_of(double setting) const;
  /// A `nudge` of 0.5 rounds to the nearest, and a uniform one up or down without bias.
  double setting_at(double coordinate, double nudge = 0.5) const;
  /// The setting so many steps along, or at the end.
  double stepped(double setting, int steps) const;
  /// How far apart the settings around a coordinate are. 0 for real numbers.
  double cell_at(double coordinate) const;
  /// The setting, if the parameter may have it but for a rounding error.
  std::optional<double> admitted(double setting) const;

  /// What a setting counts as in a constraint, and the same between settings.
  double number_of(double setting) const;
  double number_at(double coordinate) const;

 private:
  void take_choices(const Parameter& parameter);
  double rank_of(double setting) const;

  Kind kind_ = Kind::kFixed;
  bool log_ = false;
  double least_ = 0, most_ = 0, usual_ = 0, usual_coordinate_ = 0;
  /// The width, of the logarithms on such a scale.
  double span_ = 1;
  Grid grid_;
  std::size_t levels_ = 0;
  /// Of choices that are all numbers or all booleans: each as a number, and their indices by size.
  Vector numbers_;
  std::vector<std::size_t> by_rank_;
};

}  // namespace rotund
