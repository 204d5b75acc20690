#pragma once

#include <algorithm>

#include "tuning/tuners/hybrid/readings.hpp"
#include "tuning/tuners/hybrid/surface.hpp"

namespace rotund::hybrid {

/// What a model keeps from one fit to the next.
struct Beliefs {
  static constexpr std::size_t kWarps = 3;

  explicit Beliefs(const Space& space);
  void archive(Archive& archive);

  std::array<Vector, kWarps> shapes;
  Vector hazard_shape;
  std::uint64_t warp = 0;
  /// The count of closed trials at which to fit again.
  double due = 0;
};

/// The loss and the chance of getting none, over some sites. The losses are warped, in the way that
/// the evidence favours, so that a few huge ones do not hide the differences among the rest.
class LossModel {
 public:
  /// At least one site has a loss. With `refit`, it improves the beliefs first. With `excesses`,
  /// the losses are a guard's, and it is near 0 that they must be right.
  LossModel(const View& view, const std::vector<const Site*>& sites, Beliefs& beliefs, bool refit,
            bool excesses = false);

  Surface& surface() { return *surface_; }
  const Surface& surface() const { return *surface_; }
  /// From a value of the surface.
  double loss_of(double value) const;
  /// The value of the surface at which the mean loss is this.
  double value_of(double loss) const;
  /// From 0 to 1.
  double hazard(ConstSpan point) const;
  bool has_seen(const Site& site) const { return std::ranges::find(told_, &site) != told_.end(); }
  bool has_hazards() const { return hazard_.has_value(); }

 private:
  double warped(double loss) const;
  /// Returns minus the log of the warp's Jacobian, or infinity if it does not apply.
  double prepare(std::size_t warp, Sample& sample);

  std::vector<const Site*> told_;
  double least_ = 0, range_ = 1, middle_ = 0;
  /// How many of the warps may be used.
  std::size_t warps_ = Beliefs::kWarps;
  std::size_t warp_ = 0;
  double level_ = 0, spread_ = 1;
  std::optional<Surface> surface_, hazard_;
};

}  // namespace rotund::hybrid
