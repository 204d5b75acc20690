#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "robust/problem/row_kernels.hpp"

namespace rotund::robust {

/// A convex loss of a score z and a target y, which is -1 or 1 for a classifier. Each is
///
///     loss(z) = max over slopes a of a z + offset(a).
struct Loss {
  enum class Type : std::uint8_t { kLogistic, kHinge, kSquared };

  Type type = Type::kLogistic;
  /// The hinge is raised to this power. Only the search for the threshold of collapse sets it.
  double power = 1;

  static std::optional<Loss> find(std::string_view name);
  /// Refuses an unknown name.
  static Loss named(std::string_view name);
  std::string_view name() const;
  bool classifies() const { return type != Type::kSquared; }
  bool has_corner() const { return type == Type::kHinge; }

  double value(double score, double target) const;
  double slope(double score, double target) const;
  double offset(double slope, double target) const;

  /// Rounds a corner over `width`, by charging for the distance of each slope from its anchor.
  /// The anchors are read only if there is a corner.
  void smoothed(ConstSpan scores, ConstSpan targets, double width, ConstSpan anchors,
                const LossTerms& out) const;
  void values(ConstSpan scores, ConstSpan targets, Span out) const;
};

}  // namespace rotund::robust
