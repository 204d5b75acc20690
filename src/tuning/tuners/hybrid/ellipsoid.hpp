#pragma once

#include <cmath>

#include "core/archive.hpp"
#include "numeric/matrix.hpp"

namespace rotund::hybrid {

/// The shape of the probes: a map L from standard normal draws to offsets. Within it, "round"
/// coordinates are those before the map. With many axes, it stays aligned with them.
class Ellipsoid {
 public:
  explicit Ellipsoid(std::size_t axes);

  void reset(ConstSpan widths);
  /// From round coordinates to an offset, in place.
  void stretch(Span vector) const;
  /// Times the covariance of the offsets.
  void spread(Span vector) const;
  void unstretch(Span vector) const;
  /// The deviation along an axis.
  double width(std::size_t axis) const { return widths_[axis]; }

  double mean_width() const {
    return euclidean_norm(widths_) / std::sqrt(static_cast<double>(widths_.size()));
  }

  /// Notes that the log variance along a round `direction` z should fall by weight z z', with one
  /// weight for the axes and one for the pairs of them.
  void press(ConstSpan direction, double axis_weight, double pair_weight);
  /// Applies what was noted without changing the volume, then scales by `factor`, and keeps each
  /// axis within its limits. Returns the factor by which the mean width has changed.
  double reshape(double factor, ConstSpan narrowest, double widest);

  void archive(Archive& archive);

 private:
  bool turns() const { return factor_.rows > 0; }
  double log_volume() const;
  void turn(double factor, ConstSpan narrowest, double widest);

  Vector widths_, axis_pressure_;
  Matrix factor_, pair_pressure_;
};

}  // namespace rotund::hybrid
