#pragma once

#include "tuning/space/axis.hpp"

namespace rotund {

/// The sum of the terms is at most the limit, or below it, or equal to it. It binds only while all
/// of its parameters are in the ask.
struct Constraint {
  enum class Relation : std::uint8_t { kAtMost, kBelow, kEqual };
  struct Term {
    std::size_t axis;
    double factor;
  };

  /// By how much the settings break it, over the size of its terms. 0 if they keep it.
  double breach(const std::vector<Axis>& axes, ConstSpan settings) const;
  /// Moves the coordinates towards the nearest that keep it, with a margin for rounding. Discrete
  /// ones stay if `reals_only`. False if there was no need or no way.
  bool approach(const std::vector<Axis>& axes, Span point, bool reals_only) const;

  std::string text;
  std::vector<Term> terms;
  Relation relation = Relation::kAtMost;
  double limit = 0;
};

/// Reads text such as "2*a - b/4 <= c + 1". A chain such as "0 <= a - b <= 5" gives several.
std::vector<Constraint> parse_constraint(const std::string& text,
                                         const std::vector<Parameter>& parameters);

}  // namespace rotund
