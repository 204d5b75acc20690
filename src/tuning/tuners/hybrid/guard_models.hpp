#pragma once

#include <functional>

#include "tuning/tuners/hybrid/loss_model.hpp"

namespace rotund::hybrid {

/// A model of each limit's excess, over the same sites as that of the loss.
class GuardModels {
 public:
  GuardModels() = default;
  /// `beliefs` has an entry for each limit.
  GuardModels(const View& view, const std::vector<const Site*>& sites, std::span<Beliefs> beliefs,
              bool refit);
  GuardModels(GuardModels&&) = default;
  GuardModels(const GuardModels&) = delete;

  bool empty() const { return models_.empty(); }
  /// How far the point is past the limits, in their models' spreads, where each excess is taken to
  /// be `margin` deviations above what is expected.
  double breach(ConstSpan point, double margin) const;
  /// A smooth wall for a descent from `start`, which rises just before those limits.
  std::function<double(ConstSpan)> wall(ConstSpan start, double margin) const;

 private:
  struct Model {
    /// The sites, with the excesses for their losses.
    std::vector<Site> sites;
    std::optional<LossModel> fitted;
    /// The value of its surface at the limit.
    double limit = 0;
  };

  std::vector<Model> models_;
};

}  // namespace rotund::hybrid
