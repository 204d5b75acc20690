#include "sets/geometry.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "numeric/borrowed.hpp"

namespace rotund {
namespace {

class RecomputedDual final : public DenseDual {
 public:
  explicit RecomputedDual(const Geometry& set)
      : DenseDual(set.dimension()), set_(set), theta_(set.dimension()), best_(set.dimension()) {}

  double support() const override { return support_; }
  Action maximiser() override { return {best_}; }

  void add(std::size_t axis, double amount) override {
    theta_[axis] += amount;
    support_ = set_.support(theta_, best_);
  }

  void shrink(double factor) override {
    scale(factor, theta_, theta_);
    support_ *= factor;
  }

  void archive(Archive& archive) override { archive(theta_, best_, support_); }

 private:
  const Geometry& set_;
  Vector theta_, best_;
  double support_ = 0;
};

}  // namespace

ActionSet::ActionSet(std::size_t dimension) : dimension_(dimension) {
  check_count("the dimension n", static_cast<std::int64_t>(dimension), 1, limits::kDimension);
}

std::optional<double> ActionSet::gauge(ConstSpan /*point*/) const { return std::nullopt; }

double Geometry::polar_norm(ConstSpan cost) const {
  const double most = support(cost, {});
  return symmetric() ? most : std::max(most, -least_loss(cost));
}

double Geometry::least_loss(ConstSpan cost) const {
  if (symmetric()) return -support(cost, {});
  Borrowed gain(cost.size());
  scale(-1, cost, gain.span());
  return -support(gain.span(), {});
}

bool Geometry::euclidean() const {
  if (!symmetric() || !projects()) return false;
  const Radii radii = euclidean_radii();
  return radii.inner == radii.outer;
}

void Geometry::project(Span /*point*/) const {
  throw std::logic_error("this set has no projection");
}

std::unique_ptr<DualState> Geometry::dual_state() const {
  return std::make_unique<RecomputedDual>(*this);
}

}  // namespace rotund
