#pragma once

#include "numeric/random.hpp"

namespace rotund {

/// Dense, nearly orthogonal directions that two small numbers are enough to rebuild.
/// A sweep is the rows of Paley's Hadamard matrix, cut to n columns, with each column multiplied by
/// a random weight. Its rows are shifts of one sequence and its weights are a window on another, so
/// a direction is the product of two slices. Holds no state to save.
class ProbeDirections {
 public:
  /// Distinct windows: enough that repeats do not matter, few enough to stay in the cache.
  static constexpr std::size_t kSweeps = 1024;

  ProbeDirections(std::size_t n, Random random) : weights_(n + kSweeps) {
    while (prime_ + 1 < n || !is_prime(prime_)) prime_ += 4;
    signs_.assign(2 * prime_, -1);
    for (std::size_t k = 1; k < prime_; ++k) {
      signs_[k * k % prime_] = signs_[k * k % prime_ + prime_] = 1;
    }
    for (double& weight : weights_) {
      const double sign = random.sign();
      weight = sign * (1 + kUnevenness * (2 * random.uniform() - 1));
    }
  }

  std::size_t rows() const { return prime_ + 1; }

  void write(std::size_t sweep, std::size_t row, double factor, Span direction) const {
    const auto weights = std::span(weights_).subspan(sweep, direction.size());
    if (row == prime_) return scale(factor, weights, direction);
    multiply(factor, weights, std::span(signs_).subspan(row, direction.size()), direction);
    if (direction.size() > prime_) direction[prime_] = factor * weights[prime_];
  }

 private:
  /// Equal sizes would tie in an oracle, and cancel in a symmetric loss to leave only rounding.
  static constexpr double kUnevenness = 0.1;

  static bool is_prime(std::size_t number) {
    for (std::size_t k = 2; k * k <= number; ++k) {
      if (number % k == 0) return false;
    }
    return true;
  }

  std::size_t prime_ = 3;  // of the form 4k + 3
  Vector signs_;           // 1 at the squares modulo the prime, else -1; two periods
  Vector weights_;
};

}  // namespace rotund
