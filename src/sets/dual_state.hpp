#pragma once

#include "core/archive.hpp"
#include "sets/action.hpp"

namespace rotund {

/// A dual point theta that starts at 0 and changes one coordinate at a time, with H(theta) and
/// V(theta) kept up to date. It also adds up the actions that are played, which some sets can do
/// without writing V(theta) out.
class DualState {
 public:
  virtual ~DualState() = default;

  virtual double support() const = 0;
  /// Valid until the next change. Needs support() > 0.
  virtual Action maximiser() = 0;
  virtual void add(std::size_t axis, double amount) = 0;
  /// theta *= factor, with 0 < factor <= 1.
  virtual void shrink(double factor) = 0;
  /// A hint that `axis` will change soon.
  virtual void prefetch(std::size_t /*axis*/) const {}

  virtual void tally_maximiser(double rounds) = 0;
  virtual void tally_axis(std::size_t axis, double value) = 0;
  /// Writes the sum of what was tallied, and starts a new one.
  virtual void take_tally(Span sum) = 0;

  /// Everything but the tally.
  virtual void archive(Archive& archive) = 0;
};

/// For states that have V(theta) at hand.
class DenseDual : public DualState {
 public:
  explicit DenseDual(std::size_t dimension) : tally_(dimension) {}

  void tally_maximiser(double rounds) final {
    if (rounds > 0) maximiser().add_to(tally_, rounds);
  }
  void tally_axis(std::size_t axis, double value) final { tally_[axis] += value; }
  void take_tally(Span sum) final {
    std::ranges::copy(tally_, sum.begin());
    std::ranges::fill(tally_, 0.0);
  }

 private:
  Vector tally_;
};

}  // namespace rotund
