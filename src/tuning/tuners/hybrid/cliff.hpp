#pragma once

#include <cmath>
#include <optional>

#include "core/archive.hpp"
#include "numeric/kernels.hpp"

namespace rotund::hybrid {

/// Tells probes that are lost over an edge, which lie in one direction, from those lost by chance.
class Cliff {
 public:
  explicit Cliff(std::size_t axes) : direction_(axes) {}

  void expect_losses_by_chance(double rate) { probe_rate_ = middle_rate_ = rate; }
  /// Middles are lost as often as probes only where chance decides.
  void count(double probes_lost, std::optional<bool> middle_lost) {
    constexpr double kMemory = 40;
    probe_rate_ += (probes_lost / 2 - probe_rate_) / kMemory;
    if (middle_lost) middle_rate_ += ((*middle_lost ? 1 : 0) - middle_rate_) / kMemory;
  }
  bool by_chance() const { return middle_rate_ > probe_rate_ / 4; }

  /// Takes the round offset of a probe that was lost while its mirror image was not. Returns
  /// whether there is an edge.
  bool observe(ConstSpan offset) {
    constexpr double kFade = 0.95;
    const auto axes = static_cast<double>(direction_.size());
    const double length = euclidean_norm(offset);
    if (length == 0) return false;
    combine(kFade, direction_, 1 / length, offset, direction_);
    chance_ = kFade * kFade * chance_ + 1;
    const double tail = (by_chance() ? 9 : 2.5) / axes;  // a chi-square tail bound
    const bool edge = dot(direction_, direction_) > chance_ * (1 + std::sqrt(2 * tail) + tail);
    falls_ += edge ? 1 : 0;
    return edge;
  }

  /// The share of a step across the edge that is held back. It grows with every fall, so that falls
  /// become rare, and `fade` lets it go again.
  double resistance() const { return falls_ / (falls_ + 10); }
  void fade(double share) { falls_ *= 1 - share; }

  ConstSpan direction() const { return direction_; }
  void archive(Archive& archive) {
    archive(direction_, chance_, falls_, probe_rate_, middle_rate_);
  }

 private:
  Vector direction_;
  /// The squared length that chance would give it.
  double chance_ = 0;
  double falls_ = 0, probe_rate_ = 0, middle_rate_ = 0;
};

}  // namespace rotund::hybrid
