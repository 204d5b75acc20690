#pragma once

#include "sets/geometry.hpp"

// The unit lp ball, for 1 <= p <= infinity. Other sets apply it to singular values or to groups.
namespace rotund {

/// p* with 1/p + 1/p* = 1.
double conjugate(double p);
double lp_norm(ConstSpan x, double p);
/// As `Geometry::support`. The maximiser may be the same span as the direction.
double lp_support(ConstSpan direction, double p, Span maximiser);
void lp_project(Span point, double p);
Radii lp_radii(std::size_t dimension, double p);
/// All but the inner radius. Schatten balls share them.
SetConstants lp_curvature(double p);

/// The level t for which the positive parts of x - t sum to 1.
double water_level(ConstSpan x);

}  // namespace rotund
