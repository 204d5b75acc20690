#pragma once

#include "rotund/io/table.hpp"
#include "simulation/losses/losses.hpp"

namespace rotund {

struct TablePlay {
  /// The rows are rewards.
  bool maximize = false;
  /// Each round draws a row at random. Otherwise they come in order, again and again.
  bool resample = false;
};

/// The unit of these losses is the largest polar norm of a row.
LossesPtr table_losses(const Geometry& set, Table table, const TablePlay& play);

}  // namespace rotund
