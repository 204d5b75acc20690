#pragma once

#include "core/archive.hpp"
#include "numeric/decompositions.hpp"

namespace rotund {

/// The eigensystem of a symmetric matrix that changes by terms of rank one. A change costs one
/// matrix product and O(n^2) more, and allocates nothing. Its rounding errors add up, so callers
/// `reset` it now and then.
class MovingEigensystem {
 public:
  /// Of the zero matrix.
  explicit MovingEigensystem(std::size_t size);

  const Eigensystem& system() const { return system_; }
  void reset(const Matrix& symmetric) { system_ = eigensystem(symmetric); }
  void multiply(double factor) { scale(factor, system_.values, system_.values); }
  /// Adds sign * x x', where `sign` is 1 or -1.
  void add_outer(double sign, ConstSpan x);

  void archive(Archive& archive) { archive(system_.values, system_.vectors.values); }

 private:
  void deflate(double sign, ConstSpan x);
  void find_root(std::size_t k);
  void mix_vectors();
  void sort();

  Eigensystem system_;
  /// The eigenpairs that the change moves, by rising sign * value: their rows, those values, and
  /// the components of x along them.
  std::vector<std::size_t> moving_;
  Vector poles_, components_, weights_;
  /// A new value is a pole plus an offset, which keeps its distance from that pole exact.
  Vector origins_, offsets_;
  std::vector<std::size_t> order_;
  Vector norms_, mixing_, before_, after_;
};

}  // namespace rotund
