#pragma once

#include "numeric/random.hpp"
#include "sets/geometry.hpp"

// What learners on a list of actions share.
namespace rotund {

/// The actions in coordinates of their span in which their second moment is the identity.
struct Whitened {
  /// One row for each coordinate, and one column for each action.
  Matrix coordinates;
  /// The smallest eigenvalue of the second moment that is not 0.
  double least_moment;
};
Whitened whiten(const Matrix& actions);

/// A distribution on the actions, within 1% of the G-optimal one, with its largest leverage.
struct Design {
  Vector weights;
  double leverage;
};
Design optimal_design(const Whitened& actions);

/// Boundary points of a symmetric set: opposite pairs, along the axes and then at random.
Matrix boundary_net(const Geometry& set, std::size_t points);

/// An index drawn with these chances, which sum to 1.
std::size_t draw_index(ConstSpan chances, Random& random);

}  // namespace rotund
