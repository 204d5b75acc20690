#pragma once

#include <memory>

#include "robust/solvers/smoothed.hpp"

namespace rotund::robust {

/// A way to turn gradients of the smoothed objective into steps.
class Direction {
 public:
  virtual ~Direction() = default;

  /// Writes a step that lowers the objective. `risk` was last evaluated at `model`.
  virtual void find(const SmoothedRisk& risk, ConstSpan model, ConstSpan gradient, Span step) = 0;
  /// The line search took this multiple of the step.
  virtual void stepped(double /*length*/) {}
  /// The function changed, so gradients from before and after cannot be compared.
  virtual void retarget() {}
};

/// Newton's method, with the Hessian from a sample of the rows where they are many.
std::unique_ptr<Direction> make_newton(const Problem& problem, const Random& random);
/// The time of a Newton step, in passes over the rows.
double newton_cost(const Problem& problem);

std::unique_ptr<Direction> make_lbfgs(const Problem& problem);

}  // namespace rotund::robust
