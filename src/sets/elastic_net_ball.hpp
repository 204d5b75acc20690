#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// {x : l1 |x|_1 + (1 - l1) |x|_2^2 <= 1}, for 0 < l1 < 1. It is curved, but has corners.
class ElasticNetBall final : public Geometry {
 public:
  ElasticNetBall(std::size_t dimension, double l1) : Geometry(dimension), l1_(l1) {}

  double support(ConstSpan direction, Span maximiser) const override;
  std::optional<double> gauge(ConstSpan point) const override;
  SetConstants constants() const override;
  Radii euclidean_radii() const override;
  bool projects() const override { return true; }
  void project(Span point) const override;

 private:
  double gauge_from(double sum_of_sizes, double length) const;

  double l1_;
};

}  // namespace rotund
