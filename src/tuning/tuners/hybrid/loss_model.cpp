#include "tuning/tuners/hybrid/loss_model.hpp"

#include <algorithm>

#include "numeric/statistics.hpp"

namespace rotund::hybrid {
namespace {

enum Warp : std::uint8_t { kPlain, kMild, kStrong };
constexpr double kStrongShift = 0.03;  // of the way from the least loss to the median
constexpr double kWarpCost = 2;        // in log evidence, for each degree

}  // namespace

Beliefs::Beliefs(const Space& space) : hazard_shape(Surface::usual_shape(space)) {
  shapes.fill(hazard_shape);
}

void Beliefs::archive(Archive& archive) {
  for (Vector& shape : shapes) archive(shape);
  archive(hazard_shape, warp, due);
  Archive::require(warp < kWarps);
}

LossModel::LossModel(const View& view, const std::vector<const Site*>& sites, Beliefs& beliefs,
                     bool refit, bool excesses) {
  Sample sample, fates;
  Vector all;
  for (const Site* site : sites) {
    const auto count = static_cast<double>(site->losses.size());
    fates.points.push_back(site->point);
    fates.counts.push_back(count + site->missing);
    fates.means.push_back(2 * site->missing / (count + site->missing));
    fates.scatter += 4 * site->missing * count / (count + site->missing);
    fates.times.push_back(site->time);
    if (site->losses.empty()) continue;
    told_.push_back(site);
    sample.points.push_back(site->point);
    sample.counts.push_back(count);
    sample.times.push_back(site->time);
    all.insert(all.end(), site->losses.begin(), site->losses.end());
  }
  std::ranges::sort(all);
  least_ = all.front();
  if (all.back() > least_) range_ = all.back() - least_;
  middle_ = (all[all.size() / 2] - least_) / range_;
  const std::size_t repeated = std::ranges::unique(all).size();
  if (repeated > 3 * all.size() / 4) warps_ = 1;
  if (excesses && least_ < 0) {
    middle_ = -least_ / range_;
    warps_ = all.size() - repeated > 4 ? 2 : 1;
  }

  double least = HUGE_VAL;
  for (std::size_t warp = 0; refit && warp < Beliefs::kWarps; ++warp) {
    double cost = prepare(warp, sample) + kWarpCost * static_cast<double>(warp);
    if (std::isfinite(cost)) cost += Surface::fit(view, sample, beliefs.shapes[warp]);
    if (cost < least) std::tie(least, beliefs.warp) = std::pair(cost, warp);
  }
  if (!std::isfinite(prepare(beliefs.warp, sample))) prepare(kPlain, sample);
  surface_.emplace(view, std::move(sample), beliefs.shapes[warp_]);

  if (max_abs(fates.means) == 0) return;
  if (refit) Surface::fit({view.space, view.origin, view.unit}, fates, beliefs.hazard_shape);
  hazard_.emplace(view, std::move(fates), beliefs.hazard_shape);
}

double LossModel::warped(double loss) const {
  const double share = (loss - least_) / range_;
  return warp_ == kPlain ? share
                         : std::log1p(share / (middle_ * (warp_ == kMild ? 1 : kStrongShift)));
}

double LossModel::loss_of(double value) const {
  const double plain = level_ + spread_ * value;
  return least_ + range_ * std::min(2.0, warp_ == kPlain ? plain
                                                         : std::expm1(plain) * middle_ *
                                                               (warp_ == kMild ? 1 : kStrongShift));
}

double LossModel::value_of(double loss) const {
  if (warp_ == kPlain) return (warped(loss) - level_) / spread_;
  // A warp makes the noise lopsided, so that the mean lies above the middle.
  const double skew = spread_ * surface_->noise_variance() / 2;
  return (warped(std::max(loss, least_)) - level_) / spread_ - skew +
         std::min(loss - least_, 0.0) / (range_ * middle_);
}

double LossModel::prepare(std::size_t warp, Sample& sample) {
  if (warp >= warps_ || (warp != kPlain && middle_ < 1e-200)) return HUGE_VAL;
  warp_ = warp;
  Moments all;
  sample.means.clear();
  sample.scatter = 0;
  for (const Site* site : told_) {
    Moments own;
    for (const double loss : site->losses) own.add(warped(loss));
    all.merge(own);
    sample.means.push_back(own.mean);
    sample.scatter += own.squares;
  }
  level_ = all.mean;
  spread_ = all.squares > 0 ? std::sqrt(all.squares / all.count) : 1;
  for (double& mean : sample.means) mean = (mean - level_) / spread_;
  sample.scatter /= spread_ * spread_;
  const double stretch =
      warp == kPlain ? 0 : level_ + std::log(middle_ * (warp == kMild ? 1 : kStrongShift));
  return all.count * (std::log(spread_) + stretch);
}

double LossModel::hazard(ConstSpan point) const {
  return hazard_ ? std::clamp(hazard_->mean(point) / 2, 0.0, 1.0) : 0;
}

}  // namespace rotund::hybrid
