#include "tuning/tuners/hybrid/climber.hpp"

#include <algorithm>
#include <numbers>

namespace rotund::hybrid {
namespace {

constexpr double kNewtonShare = 0.8;
constexpr double kOverhang = 0.5;  // in widths
constexpr double kWild = 1000;     // a rise of so many usual ones is a penalty, not a measurement
constexpr double kAveraged = 0.4;  // the share of the age over which the centre is averaged
constexpr double kHuber = 0.3;     // of the limit on a slope, unless rare events are the signal
// What a probe lost over an edge does to the ellipsoid, and to the centre, in widths.
constexpr double kEdgePressure = 0.2, kEdgeKick = 0.7;

}  // namespace

Climber::Climber(Vector start, Vector cells)
    : axes_(static_cast<double>(start.size())),
      start_(std::move(start)),
      cells_(std::move(cells)),
      round_(start_.size()),
      work_(start_.size()),
      centre_(start_),
      home_(start_),
      mean_centre_(start_),
      safe_centre_(start_),
      mark_(start_),
      travelled_(start_.size()),
      path_(start_.size()),
      shape_(start_.size()),
      travel_(start_.size()),
      cliff_(start_.size()) {}

void Climber::begin(ConstSpan centre, ConstSpan widths, const Handover& handover) {
  const double noise = handover.noise, results = handover.results;
  start_loss_ = handover.start_loss;
  cliff_.expect_losses_by_chance(handover.lost_by_chance);
  centre_.assign(centre.begin(), centre.end());
  home_ = mean_centre_ = safe_centre_ = mark_ = centre_;
  for (std::size_t i = 0; i < widths.size(); ++i)
    work_[i] = std::max(widths[i], kCellShare * cells_[i]);
  shape_.reset(work_);
  mean_width_ = shape_.mean_width();
  if (noise > 0 && results > 0) slopes_.restart(noise / std::numbers::sqrt2);
  age_ = axes_ + results * 0.15;
}

void Climber::unsettle() { age_ = std::min(age_, std::max(10 * axes_, age_ / 2)); }

void Climber::hold_near(ConstSpan inside) {
  double most = 0;
  for (std::size_t i = 0; i < inside.size(); ++i)
    most = std::max(most, std::abs(centre_[i] - inside[i]) / shape_.width(i));
  if (most > kOverhang) combine(kOverhang / most, centre_, 1 - kOverhang / most, inside, centre_);
}

/// What probing may cost along one axis, in deviations of a slope.
double Climber::budget() const {
  if (live_) return 0.3 * daring(tolerance_, slopes_.deviation()) / std::sqrt(age_);
  // Wider probes drown the noise, but feel more than the bowl. This balances the two errors.
  const double gain = std::clamp((start_loss_ - level_) / slopes_.deviation(), 1.0, 100.0);
  // Slopes that vary more than the noise explains show such a fault, or noise that grows with the
  // loss.
  const double calm = std::clamp(1.3 * noise_ / slopes_.deviation(), 0.3, 1.0);
  return 1.2 * (std::isnan(calm) ? 1 : calm * calm) *
         std::cbrt((std::isnan(gain) ? 1 : gain) / (axes_ * age_));
}

bool Climber::is_wild(double rise) const {
  return wild_run_ < 2 * kRun && slopes_.typical() > 0 &&
         rise / kWild > slopes_.limit() + std::abs(curvature_.cost_at(size_)) * axes_;
}

void Climber::learn(const Triple& triple) {
  std::ranges::copy(triple.offset, round_.begin());
  shape_.unstretch(round_);
  const double least =
      std::fmin(std::fmin(triple.up, triple.down),
                std::fmin(triple.middle, middles_ > 0 ? last_middle_ : triple.middle));
  const auto lost = [&](double loss) { return std::isnan(loss) || is_wild(loss - least); };
  const bool up_lost = lost(triple.up), down_lost = lost(triple.down),
             middle_lost = lost(triple.middle);
  wild_run_ = is_wild(triple.up - least) || is_wild(triple.down - least) ? wild_run_ + 1 : 0;
  cliff_.count((up_lost ? 1 : 0) + (down_lost ? 1 : 0),
               triple.has_middle ? std::optional(middle_lost) : std::nullopt);
  if (!middle_lost) {
    safe_centre_.assign(triple.centre.begin(), triple.centre.end());
    watch_middle(triple.middle);
  }
  if (!middle_lost || (!up_lost && !down_lost)) {
    const double weight = 1 / (1 + age_ * kAveraged);
    combine(1 - weight, mean_centre_, weight, triple.centre, mean_centre_);
  }
  if (up_lost || down_lost) {
    if (up_lost && down_lost && middle_lost && triple.has_middle) centre_ = safe_centre_;
    learn_of_loss(triple, up_lost, down_lost);
  } else {
    learn_of_pair(triple, middle_lost);
  }
  if (++in_generation_ >= std::clamp(age_ / 30, std::ceil(axes_ / 2), 2 * axes_ + 4))
    end_generation();
}

void Climber::learn_of_pair(const Triple& triple, bool middle_lost) {
  const double slope = (triple.up - triple.down) / 2;
  const double cost = middle_lost ? std::nan("") : (triple.up + triple.down) / 2 - triple.middle;
  if (!update_scale(slope, cost)) return;
  if (!middle_lost) weigh_cost(cost);
  const double limit = slopes_.limit() * (slopes_.has_rare_events() ? 1 : kHuber);
  step(triple, std::clamp(slope, -limit, limit) / slopes_.deviation());
  age_ += 1;
}

void Climber::learn_of_loss(const Triple& triple, bool up_lost, bool down_lost) {
  if (up_lost && down_lost) {
    if (std::isnan(triple.middle) || cliff_.by_chance()) return;
    slopes_.typical() > 0 ? weigh_cost(slopes_.limit()) : void(flat_run_ = -kRun);
    return;
  }
  scale(up_lost ? 1 : -1, round_, work_);
  if (!cliff_.observe(work_)) return;
  scale(1 / euclidean_norm(cliff_.direction()), cliff_.direction(), work_);
  falls_ += 1;
  shape_.press(work_, kEdgePressure, kEdgePressure);
  if (slopes_.typical() > 0 && !cliff_.by_chance())
    curvature_.observe(2 * slopes_.limit(), size_ * euclidean_norm(round_), slopes_.limit(),
                       std::max(kRun, age_ / 2));
  shape_.stretch(work_);
  add_scaled(-kEdgeKick, work_, centre_);
  add_scaled(-kEdgeKick, work_, mark_);
  age_ += 1;
}

/// Returns false where the triple teaches nothing.
bool Climber::update_scale(double slope, double cost) {
  if (dot(round_, round_) == 0) return false;
  if (slope == 0 && !(std::abs(cost) > 0)) {
    flat_run_ += 1;
    return false;
  }
  flat_run_ = 0;
  const double size = std::fmax(std::abs(slope), std::abs(cost) / 20);
  small_run_ = size * 30 < slopes_.typical() ? small_run_ + 1 : 0;
  if (slopes_.typical() == 0 || small_run_ >= kRun) {
    slopes_.restart(size);
    curvature_ = {};
    rise_ = {};
    noise_ = std::min(noise_, size);
    age_ = std::min(age_, 2 * axes_);
    small_run_ = 0;
  }
  slopes_.count_events(size, std::abs(curvature_.cost_at(size_ * kWidest / mean_width_)));
  slopes_.observe(size, std::max(kRun, age_ / 20), 0);
  return true;
}

/// Narrows the ellipsoid along a probe that cost more than usual, and widens it along a cheap one.
void Climber::weigh_cost(double cost) {
  const double square = dot(round_, round_), deviation = slopes_.deviation();
  if (square == 0) return;
  const double usual = curvature_.cost_at(size_) / deviation;
  curvature_.observe(cost, size_ * std::sqrt(square), slopes_.limit(), std::max(kRun, age_ / 2));
  // In units of the cost of one axis, as is the variance that noise gives it.
  const double unit = std::max(usual, budget());
  const double noise = std::min(1.0, noise_ / deviation * std::sqrt(1 + age_ / (8 * axes_))) / unit;
  const double limit = 2 * std::max(square, 3 * noise);
  const double excess = std::clamp((cost / deviation - usual * square) / unit, -limit, limit),
               variance = 3 * noise * noise;
  const double exact = std::max(square * square, axes_ * axes_) * 2;
  shape_.press(round_, excess / (exact / std::max(1.0, axes_ / 3) + variance / 0.15),
               excess / (exact + variance * axes_ / 0.2));
}

/// `slope` is in deviations.
void Climber::step(const Triple& triple, double slope) {
  const double square = dot(round_, round_);
  const double stiffness = 2 * std::max(0.0, curvature_.cost_at(size_) / slopes_.deviation());
  if (!std::ranges::equal(centre_, triple.centre)) {  // brings a late slope up to date
    combine(1, centre_, -1, triple.centre, work_);
    shape_.unstretch(work_);
    slope += std::clamp(stiffness * dot(work_, round_), -3.0, 3.0);
  }
  // Noise alone should not carry the centre far, however wide the probes are.
  const double boldness = std::clamp((0.055 + 0.7 * progress_) / mean_width_, 0.3, 1.7);
  double rate = std::min(boldness / std::sqrt(std::max(square, age_)),
                         kNewtonShare / (stiffness * std::max(square, axes_)));
  if (!live_) rate = std::min(rate, 2 / (stiffness * age_));
  add_scaled(-rate * slope, triple.offset, centre_);
  if (cliff_.resistance() > 0) {
    const ConstSpan across = cliff_.direction();
    scale(dot(across, round_) / dot(across, across), across, work_);
    shape_.stretch(work_);
    add_scaled(cliff_.resistance() * rate * slope, work_, centre_);
    cliff_.fade(1 / (50 + triples_));
  }
  wander_ += rate * (rate - stiffness * wander_);
  step_variance_ += rate * rate * std::max(square, axes_) * (1 + 3 * slope * slope) / 4;
}

void Climber::watch_middle(double loss) {
  if (middles_++ > 0) {
    const double change =
        std::abs(loss - last_middle_) * 0.63;  // the deviation of a slope, if it is noise
    noise_ += (std::min(change, noise_ > 0 ? 5 * noise_ : change) - noise_) /
              std::min(middles_ - 1, 20.0);
  }
  last_middle_ = loss;
  const double limit = slopes_.typical() > 0 && middles_ > kRun ? 2 * slopes_.limit() : HUGE_VAL;
  level_ += std::min(loss - level_, limit) / std::min(middles_, kRun);
  if (std::isnan(start_loss_)) start_loss_ = loss;
  if (slopes_.typical() > 0 && rise_.observe(loss, slopes_.deviation()) > 0) {
    age_ = std::min(age_, std::sqrt(age_ * 8 * axes_));
    curvature_.forget();
  }
}

Vector Climber::recommend() const {
  Vector travel(start_.size());
  combine(1, mean_centre_, -1, home_, travel);
  Vector round = travel;
  shape_.unstretch(round);
  // James and Stein's estimate: what chance explains of the travel is taken back.
  const double chance = (live_ ? 0.6 : 1) * wander_ * std::max(axes_ - 2, 0.0),
               square = dot(round, round);
  combine(1, home_, square > chance ? 1 - chance / square : 0, travel, travel);
  return travel;
}

void Climber::archive(Archive& archive) {
  archive(live_, tolerance_, start_loss_, level_, path_, wander_, centre_, home_, triples_,
          mean_centre_, safe_centre_, mark_, travelled_, shape_, size_, mean_width_, progress_,
          age_, in_generation_, step_variance_);
  archive(falls_, flat_run_, small_run_, wild_run_, last_middle_, noise_, middles_, slopes_,
          curvature_, travel_, rise_, cliff_);
  Archive::require(in_generation_ >= 0 && in_generation_ < 1e9);
}

}  // namespace rotund::hybrid
