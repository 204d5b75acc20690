#include "tuning/tuners/hybrid/guard_models.hpp"

namespace rotund::hybrid {

GuardModels::GuardModels(const View& view, const std::vector<const Site*>& sites,
                         std::span<Beliefs> beliefs, bool refit) {
  models_.reserve(beliefs.size());
  for (std::size_t k = 0; k < beliefs.size(); ++k) {
    std::vector<Site> own;
    for (const Site* site : sites) {
      if (!site->excesses[k].empty())
        own.push_back({.settings = site->settings,
                       .point = site->point,
                       .losses = site->excesses[k],
                       .time = site->time});
    }
    const auto varies = [&](const Site& site) {
      return std::ranges::any_of(site.losses,
                                 [&](double excess) { return excess != own[0].losses[0]; });
    };
    if (std::ranges::none_of(own, varies)) continue;  // it has nothing to say of where to go
    Model& model = models_.emplace_back(Model{std::move(own)});
    std::vector<const Site*> all;
    all.reserve(model.sites.size());
    for (const Site& site : model.sites) all.push_back(&site);
    model.limit = model.fitted
                      .emplace(View{view.space, view.origin, view.unit, view.noisy, true}, all,
                               beliefs[k], refit, true)
                      .value_of(0);
  }
}

double GuardModels::breach(ConstSpan point, double margin) const {
  double total = 0;
  for (const Model& model : models_) {
    const Surface& surface = model.fitted->surface();
    total += std::max(0.0, surface.mean(point) + margin * surface.deviation(point) - model.limit);
  }
  return total;
}

std::function<double(ConstSpan)> GuardModels::wall(ConstSpan start, double margin) const {
  constexpr double kSteepness = 100, kFoot = 0.02;
  Vector feet;
  feet.reserve(models_.size());
  for (const Model& model : models_)
    feet.push_back(model.limit - kFoot -
                   std::max(margin, 0.0) * model.fitted->surface().deviation(start));
  return [this, feet](ConstSpan point) {
    double total = 0;
    for (std::size_t k = 0; k < feet.size(); ++k)
      total += kSteepness *
               std::pow(std::max(0.0, models_[k].fitted->surface().mean(point) - feet[k]), 2);
    return total;
  };
}

}  // namespace rotund::hybrid
