#include "sets/ellipsoid_dual.hpp"

#include <cmath>

#include "sets/lp_dual.hpp"

namespace rotund {
namespace {

class StretchedDual final : public DualState {
 public:
  explicit StretchedDual(ConstSpan axes)
      : axes_(axes), ball_(axes.size(), Square(), 1), best_(axes.size()) {}

  double support() const override { return ball_.support(); }
  Action maximiser() override {
    const Action round = ball_.maximiser();
    multiply(axes_, round.dense, best_);
    return {best_, round.factor};
  }
  void add(std::size_t axis, double amount) override { ball_.add(axis, axes_[axis] * amount); }
  void shrink(double factor) override { ball_.shrink(factor); }
  void tally_maximiser(double rounds) override { ball_.tally_maximiser(rounds); }
  void tally_axis(std::size_t axis, double value) override {
    ball_.tally_axis(axis, value / axes_[axis]);
  }
  void take_tally(Span sum) override {
    ball_.take_tally(sum);
    multiply(axes_, sum, sum);
  }
  void archive(Archive& archive) override { archive(ball_); }

 private:
  ConstSpan axes_;
  LpDual<Square> ball_;
  Vector best_;
};

/// Keeps theta and z = A^-1 theta, so that H^2 = <theta, z> and V = z / H.
class EllipsoidDual final : public DenseDual {
 public:
  EllipsoidDual(const AffineMap& root, const Matrix& inverse)
      : DenseDual(inverse.rows),
        root_(root),
        inverse_(inverse),
        wear_{std::max(1024.0, 32.0 * static_cast<double>(inverse.rows))},
        theta_(inverse.rows),
        z_(inverse.rows),
        scratch_(inverse.rows) {}

  double support() const override { return support_; }
  Action maximiser() override { return {z_, 1 / support_}; }

  void add(std::size_t axis, double amount) override {
    if (amount == 0) return;
    theta_[axis] += amount;
    add_scaled(amount, inverse_.row(axis), z_);
    support_ = std::sqrt(dot(theta_, z_));
    if (wear_.bears(support_)) return;
    root_.pull_back(theta_, scratch_);
    root_.forward({scratch_}, z_);
    support_ = euclidean_norm(scratch_);
    wear_.reset(support_);
  }

  void shrink(double factor) override {
    scale(factor, theta_, theta_);
    scale(factor, z_, z_);
    support_ *= factor;
  }

  void archive(Archive& archive) override { archive(theta_, z_, support_, wear_); }

 private:
  const AffineMap& root_;
  const Matrix& inverse_;
  Wear<> wear_;
  Vector theta_, z_, scratch_;
  double support_ = 0;
};

}  // namespace

std::unique_ptr<DualState> make_stretched_dual(ConstSpan axes) {
  return std::make_unique<StretchedDual>(axes);
}

std::unique_ptr<DualState> make_ellipsoid_dual(const AffineMap& root, const Matrix& inverse) {
  return std::make_unique<EllipsoidDual>(root, inverse);
}

}  // namespace rotund
