#pragma once

#include "tuning/engine/tickets.hpp"

namespace rotund {

/// An ask as a study file remembers it.
struct PastAsk {
  std::int64_t id = 0;
  Fate fate = Fate::kOpen;
  bool explore = false;
  /// Seconds since 1970.
  double asked_at = 0;
  /// If it was told.
  double loss = 0;
  Vector action;
};

}  // namespace rotund
