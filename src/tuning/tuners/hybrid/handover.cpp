#include "tuning/tuners/hybrid/handover.hpp"

#include <algorithm>

namespace rotund::hybrid {

void measure(const Space& space, const LossModel& model, const GuardModels& guards, double cost,
             double widest, Handover& handover) {
  constexpr double kDoubt = 0.3, kNarrowing = 0.7;
  constexpr int kNarrowings = 12;
  const Surface& surface = model.surface();
  Vector point = handover.centre.point;
  const double level = surface.mean(point);
  const auto effect_at = [&](std::size_t axis, double coordinate) {
    const double own = std::exchange(point[axis], coordinate);
    const auto [mean, deviation] = surface.forecast(point);
    const bool breaks = !space.axes()[axis].numeric() && guards.breach(point, 0) > 0;
    point[axis] = own;
    const Effect effect{model.loss_of(mean) - model.loss_of(level),
                        model.loss_of(mean + deviation) - model.loss_of(mean)};
    // Whether such a choice gains once the numbers have made room for it is for duels to show.
    return breaks ? Effect{std::abs(effect.mean), std::hypot(effect.mean, effect.deviation)}
                  : effect;
  };
  handover.widths.assign(space.size(), widest);
  handover.effects.resize(space.size());
  for (std::size_t i = 0; i < space.size(); ++i) {
    const Axis& axis = space.axes()[i];
    for (std::size_t choice = 0; axis.kind() == Axis::Kind::kCategory && choice < axis.levels();
         ++choice)
      handover.effects[i].push_back(effect_at(i, static_cast<double>(choice)));
    double& width = handover.widths[i];
    for (int tries = 0; axis.numeric() && tries < kNarrowings; ++tries, width *= kNarrowing) {
      const Effect up = effect_at(i, std::min(point[i] + width, 1.0)),
                   down = effect_at(i, std::max(point[i] - width, 0.0));
      if ((up.mean + down.mean + kDoubt * (up.deviation + down.deviation)) / 2 <= cost) break;
    }
  }
}

}  // namespace rotund::hybrid
