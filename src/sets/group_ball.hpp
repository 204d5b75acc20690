#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// Vectors of equal consecutive groups whose l_inner norms have an lp norm of at most 1.
class GroupBall final : public Geometry {
 public:
  GroupBall(std::size_t groups, std::size_t size, double p, double inner)
      : Geometry(groups * size), groups_(groups), size_(size), p_(p), inner_(inner) {}

  double support(ConstSpan direction, Span maximiser) const override;
  std::optional<double> gauge(ConstSpan point) const override;
  SetConstants constants() const override;
  Radii euclidean_radii() const override;
  bool projects() const override { return inner_ == 2; }
  void project(Span point) const override;

 private:
  /// Writes and returns `norms`.
  Span group_norms(ConstSpan x, double exponent, Span norms) const;

  std::size_t groups_, size_;
  double p_, inner_;
};

}  // namespace rotund
