// What Climber changes only every few triples: its age, and the size and shape of its probes.
#include <algorithm>
#include <utility>

#include "tuning/tuners/hybrid/climber.hpp"

namespace rotund::hybrid {
namespace {

constexpr double kNarrowest = 1e-11;
constexpr double kShrinkAtAFall = 0.8;

}  // namespace

void Climber::end_generation() {
  judge_travel();
  triples_ += in_generation_;
  combine(1, recommend(), -1, start_, work_);
  progress_ = euclidean_norm(work_) / std::sqrt(axes_);
  double widest = kWidest * std::min(1.0, std::pow(6 / axes_, 0.35));
  if (live_) {  // until it has gone far, the centre is drawn back and the probes grow narrow
    draw_home();
    const double hope = daring(tolerance_, slopes_.deviation()) * widest * 0.6 /
                        std::sqrt(1 + triples_ / (10 * axes_));
    widest = std::min(widest, std::max({0.7 * progress_, hope, 0.015}));
  }
  if (flat_run_ > 3 * kRun) widest = 2 * kWidest;
  const double factor =
      wanted_growth() * std::pow(kShrinkAtAFall, std::exchange(falls_, 0) / axes_);

  // A live study comes to rest on one step of a grid.
  const double cell_share =
      kCellShare * (live_ ? std::min(1.0, std::sqrt(10 * axes_ / age_)) : 1.5);
  for (std::size_t i = 0; i < cells_.size(); ++i)
    work_[i] = std::max(cell_share * cells_[i], kNarrowest);
  const double growth = shape_.reshape(factor, work_, widest);
  size_ *= growth;
  mean_width_ = shape_.mean_width();
  wander_ /= growth * growth;
  mark_ = centre_;
  in_generation_ = step_variance_ = 0;
}

/// Steps of the right length are uncorrelated. Those that add up are too short, and a lower age
/// lengthens them.
void Climber::judge_travel() {
  combine(1, centre_, -1, mark_, work_);
  shape_.unstretch(work_);
  add_scaled(1, work_, travelled_);
  if (!(step_variance_ > 0)) return;
  const double fade = std::min(0.5, 2 * in_generation_ / age_);
  combine(1 - fade, path_, std::sqrt(fade * (2 - fade) / step_variance_), work_, path_);
  age_ *= std::exp(-fade * std::clamp(dot(path_, path_) - 1, 0.0, 3.0));
  age_ =
      std::max(axes_, travel_.observe_many(travelled_, static_cast<std::uint64_t>(in_generation_),
                                           step_variance_, age_));
}

void Climber::draw_home() {
  combine(1, centre_, -1, home_, work_);
  round_ = work_;
  shape_.unstretch(round_);
  const double far = dot(round_, round_) / axes_ / 2;
  add_scaled(-std::min(0.5, 0.5 * in_generation_ / age_ / (1 + far * far)), work_, centre_);
}

/// The factor that takes the probes towards costing their budget.
double Climber::wanted_growth() {
  if (flat_run_ >= kRun) return 1.5;
  if (flat_run_ <= -kRun) {
    flat_run_ = 0;
    return 0.5;
  }
  if (!(curvature_.count() > 0)) return 1;
  const double cost = curvature_.cost_at(size_) / slopes_.deviation(), all = budget() * axes_;
  const double rate = std::min(0.5, 0.3 * in_generation_ * all / std::sqrt(1 + all * all));
  return std::exp(rate * (budget() - cost) / (budget() + std::abs(cost)));
}

}  // namespace rotund::hybrid
