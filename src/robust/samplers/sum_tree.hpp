#pragma once

#include <algorithm>
#include <bit>

#include "core/archive.hpp"
#include "numeric/kernels.hpp"

namespace rotund::robust {

/// Masses that can be changed, and drawn from in proportion, in O(log size). Each sum is recomputed
/// from its two parts, so rounding does not build up.
class SumTree {
 public:
  explicit SumTree(std::size_t size)
      : size_(size), leaves_(std::bit_ceil(size)), sums_(2 * leaves_) {}

  double total() const { return sums_[1]; }
  double mass(std::size_t index) const { return sums_[leaves_ + index]; }

  void set(std::size_t index, double mass) {
    std::size_t node = leaves_ + index;
    for (sums_[node] = mass; node > 1; node /= 2) sums_[node / 2] = mass += sums_[node ^ 1];
  }

  void assign(ConstSpan masses) {
    std::ranges::copy(masses, &sums_[leaves_]);
    for (std::size_t node = leaves_; node-- > 1;)
      sums_[node] = sums_[2 * node] + sums_[2 * node + 1];
  }

  /// The index at `share` of the total, which must be positive. It never has a mass of 0.
  std::size_t find(double share) const {
    double rest = share * total();
    std::size_t node = 1;
    while (node < leaves_) {
      node *= 2;
      __builtin_prefetch(&sums_[std::min(4 * node, sums_.size() - 1)]);
      const auto right = static_cast<std::size_t>(rest >= sums_[node]) &
                         static_cast<std::size_t>(sums_[node + 1] > 0);
      rest -= static_cast<double>(right) * sums_[node];
      node += right;
    }
    return node - leaves_;
  }

  void archive(Archive& archive) {
    archive(sums_);
    // `find` stays among the first `size_` leaves only if no sum promises mass beyond them.
    for (std::size_t node = 1; node < leaves_; ++node)
      Archive::require(sums_[node] == sums_[2 * node] + sums_[2 * node + 1]);
    for (std::size_t index = size_; index < leaves_; ++index) Archive::require(mass(index) == 0);
  }

 private:
  std::size_t size_, leaves_;
  Vector sums_;
};

}  // namespace rotund::robust
