#include "numeric/descent.hpp"

#include <LBFGSB.h>

#include <cmath>

namespace rotund {

double descend(const Smooth& function, Span point, ConstSpan low, ConstSpan high, int steps) {
  using Eigen::VectorXd;
  const auto size = static_cast<Eigen::Index>(point.size());
  LBFGSpp::LBFGSBParam<double> limits;
  limits.max_iterations = steps;
  limits.max_linesearch = 6;
  limits.delta = 1e-6;
  double least = HUGE_VAL, last = 0;
  auto tracked = [&](const VectorXd& at, VectorXd& slope) {
    const ConstSpan here(at.data(), point.size());
    const double value = function(here, {slope.data(), point.size()});
    if (value < least) {
      least = value;
      std::ranges::copy(here, point.begin());
    }
    return value;
  };
  VectorXd moving = VectorXd::Map(point.data(), size);
  try {
    LBFGSpp::LBFGSBSolver<double>(limits).minimize(
        tracked, moving, last, VectorXd::Map(low.data(), size), VectorXd::Map(high.data(), size));
  } catch (const std::exception&) {
    return least;  // the line search has stalled, and the best point seen stands
  }
  return least;
}

}  // namespace rotund
