#include "sets/group_ball.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/borrowed.hpp"
#include "sets/lp_norm.hpp"

namespace rotund {

Span GroupBall::group_norms(ConstSpan x, double exponent, Span norms) const {
  for (std::size_t g = 0; g < groups_; ++g)
    norms[g] = lp_norm(x.subspan(g * size_, size_), exponent);
  return norms;
}

double GroupBall::support(ConstSpan direction, Span maximiser) const {
  Borrowed norms(groups_);
  const Span weights = group_norms(direction, conjugate(inner_), norms.span());
  const double value = lp_support(weights, p_, weights);
  for (std::size_t g = 0; g < groups_ && !maximiser.empty(); ++g) {
    const Span block = maximiser.subspan(g * size_, size_);
    lp_support(direction.subspan(g * size_, size_), inner_, block);
    scale(weights[g], block, block);
  }
  return value;
}

std::optional<double> GroupBall::gauge(ConstSpan point) const {
  Borrowed norms(groups_);
  return lp_norm(group_norms(point, inner_, norms.span()), p_);
}

SetConstants GroupBall::constants() const {
  const double least = std::min(p_, inner_);
  const double most = std::max(p_, inner_);
  SetConstants constants = lp_curvature(most <= 2 ? least : std::max(most, conjugate(least)));
  if (!constants.curved) return constants;
  constants.inner_radius = std::pow(static_cast<double>(size_), 1 / constants.q - 1 / inner_) *
                           std::pow(static_cast<double>(groups_), 1 / constants.q - 1 / p_);
  return constants;
}

Radii GroupBall::euclidean_radii() const {
  const Radii across = lp_radii(groups_, p_);
  const Radii within = lp_radii(size_, inner_);
  return {across.inner * within.inner, across.outer * within.outer};
}

void GroupBall::project(Span point) const {
  Borrowed norms(groups_);
  const Span lengths = group_norms(point, 2, norms.span());
  lp_project(lengths, p_);
  for (std::size_t g = 0; g < groups_; ++g) {
    const Span block = point.subspan(g * size_, size_);
    lp_support(block, 2, block);
    scale(lengths[g], block, block);
  }
}

}  // namespace rotund
