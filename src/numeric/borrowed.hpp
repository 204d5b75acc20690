#pragma once

#include <utility>

#include "numeric/kernels.hpp"

namespace rotund {

/// Working space for code that has none of its own, such as an immutable set. It comes from the
/// thread's pool and goes back there, so a loop allocates only in its first round.
class Borrowed {
 public:
  /// The contents are arbitrary.
  explicit Borrowed(std::size_t size) {
    if (!pool().empty()) {
      values_ = std::move(pool().back());
      pool().pop_back();
    }
    values_.resize(size);
    pool().reserve(kKept);
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    if (pool().size() < kKept) pool().push_back(std::move(values_));
  }

  Span span() { return values_; }

 private:
  static constexpr std::size_t kKept = 8;

  static std::vector<Vector>& pool() {
    thread_local std::vector<Vector> spare;
    return spare;
  }

  Vector values_;
};

}  // namespace rotund
