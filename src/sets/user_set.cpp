#include "sets/user_set.hpp"

#include <algorithm>
#include <cmath>

#include "core/arguments.hpp"
#include "core/interrupt.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "sets/affine.hpp"

namespace rotund {
namespace {

class UserSet final : public Geometry, public std::enable_shared_from_this<UserSet> {
 public:
  explicit UserSet(std::shared_ptr<const ActionSet> set)
      : Geometry(set->dimension()), set_(std::move(set)), constants_(set_->constants()) {
    Range::at_least(2).check("the set's q", constants_.q);
    Range::size().check("the set's probe_radius", constants_.probe_radius.value_or(1));
    Range::size().check("the set's alpha", constants_.alpha.value_or(1));
    Range::size().check("the set's inner_radius", constants_.inner_radius.value_or(1));
    Range::size().check("the set's outer_radius", constants_.outer_radius.value_or(1));
  }

  double support(ConstSpan direction, Span maximiser) const override {
    Vector unwanted(maximiser.empty() ? dimension() : 0);
    if (maximiser.empty()) maximiser = unwanted;
    std::ranges::fill(maximiser, 0.0);
    if (max_abs(direction) == 0) return 0;
    const double value = set_->support(direction, maximiser);
    if (!(value > 0) || !std::isfinite(value + dot(maximiser, maximiser))) {
      refuse(
          "the set's support function must give a positive value and a finite maximiser, but gave "
          "{}",
          std::isfinite(value) && value > 0 ? "a maximiser that is not finite" : exact(value));
    }
    return value;
  }

  std::optional<double> gauge(ConstSpan point) const override { return set_->gauge(point); }
  SetConstants constants() const override { return constants_; }

  /// From the enclosing box, and from the l1 ball of the probes.
  Radii euclidean_radii() const override {
    return {constants_.probe_radius.value_or(0) / std::sqrt(static_cast<double>(dimension())),
            euclidean_norm(axis_extents().first)};
  }

  std::optional<Frame> rounding() const override {
    auto [extents, aligned] = axis_extents();
    if (!aligned) return skewed_rounding();
    if (std::ranges::max(extents) < (1 + 1e-9) * std::ranges::min(extents)) return std::nullopt;
    Vector inverse = extents;
    for (double& extent : inverse) extent = 1 / extent;
    return frame(AffineMap(std::move(extents)), AffineMap(std::move(inverse)));
  }

 private:
  Frame frame(AffineMap map, AffineMap inverse) const {
    const Frame back{shared_from_this(), std::make_shared<AffineMap>(std::move(inverse))};
    return {std::make_shared<Image>(back), std::make_shared<AffineMap>(std::move(map))};
  }

  /// H(e_i), and whether every V(e_i) lies on its axis.
  std::pair<Vector, bool> axis_extents() const {
    Vector extents(dimension());
    Vector axis(dimension());
    Vector best(dimension());
    bool aligned = true;
    for (std::size_t i = 0; i < dimension(); ++i) {
      Interruptible::check_working();
      Action::on_axis(i, 1).write(axis);
      extents[i] = support(axis, best);
      best[i] = 0;
      aligned = aligned && max_abs(best) <= 1e-9 * extents[i];
    }
    return {std::move(extents), aligned};
  }

  /// Gram and Schmidt through the oracle: points v_i of the set and directions d_i with
  /// <d_i, v_j> = 1 for i = j, and 0 otherwise. An ellipsoid is a ball in the basis of the v_i.
  Frame skewed_rounding() const {
    const std::size_t n = dimension();
    check_count("a skewed custom set's n", static_cast<std::int64_t>(n), 1,
                limits::kDenseDimension);
    Matrix duals = Matrix::identity(n);
    Matrix points(n, n);
    Vector weights(n);
    Vector pivot(n);
    for (std::size_t i = 0; i < n; ++i) {
      Interruptible::check_working();
      scale(1 / support(duals.row(i), points.row(i)), duals.row(i), pivot);
      duals.apply(points.row(i), weights);
      duals.add_outer(-1, weights, pivot);
      std::ranges::copy(pivot, duals.row(i).begin());
    }
    Matrix inverse(n, n);
    transpose(duals.values, n, inverse.values);
    return frame(AffineMap(points, inverse), AffineMap(inverse, points));
  }

  std::shared_ptr<const ActionSet> set_;
  SetConstants constants_;
};

}  // namespace

GeometryPtr as_geometry(std::shared_ptr<const ActionSet> set) {
  if (!set) refuse("the set is null");
  if (auto own = std::dynamic_pointer_cast<const Geometry>(set)) return own;
  return std::make_shared<UserSet>(std::move(set));
}

}  // namespace rotund
