#include "learners/ridge.hpp"

#include <cmath>

namespace rotund {

Ridge::Ridge(std::size_t dimension, double penalty)
    : root_(Matrix::identity(dimension, 1 / std::sqrt(penalty))),
      estimate_(dimension),
      whitened_(dimension),
      gain_(dimension) {}

// Potter's square-root filter.
ConstSpan Ridge::add(ConstSpan action, double loss) {
  root_.apply_transposed(action, whitened_);
  root_.apply(whitened_, gain_);
  const double surprise = dot(whitened_, whitened_);
  const double share = 1 / (1 + surprise);
  add_scaled(share * (loss - dot(action, estimate_)), gain_, estimate_);
  root_.add_outer(-share / (1 + std::sqrt(share)), gain_, whitened_);
  information_ += std::log1p(surprise);
  scale(std::sqrt(share), gain_, gain_);
  return gain_;
}

}  // namespace rotund
