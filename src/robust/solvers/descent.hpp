#pragma once

#include <cstdint>

#include "robust/solvers/certificate.hpp"

namespace rotund::robust {

enum class Curvature : std::uint8_t {
  kNewton,
  kLbfgs,
  /// Newton where its steps are cheap. Otherwise L-BFGS, until that has cost what Newton would.
  kCheaper
};

/// Minimises ever less smoothed objectives, until the certificate reaches its goal or rounding
/// stops the progress. Returns the method that took the last step.
Curvature descend(const Problem& problem, Curvature method, const Random& random,
                  Certificate& certificate);

}  // namespace rotund::robust
