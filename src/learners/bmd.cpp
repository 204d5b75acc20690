#include "learners/bmd.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "learners/probe_schedule.hpp"
#include "sets/lp_lanes.hpp"

namespace rotund {
namespace {

/// `Dual` is `DualState`, or a final class derived from it whose O(1) updates are worth inlining.
template <class Dual>
class Bmd final : public Sprinter {
 public:
  Bmd(GeometryPtr set, std::unique_ptr<DualState> dual, const BmdOptions& options,
      const Random& random)
      : set_(std::move(set)),
        dual_(static_cast<Dual*>(dual.release())),
        options_(options),
        radius_(set_->constants().probe_radius.value_or(1)),
        schedule_(random, set_->dimension()) {
    if (!can_sprint())
      horizon_ = std::max<std::int64_t>(16, 4 * static_cast<std::int64_t>(set_->dimension()));
    set_steps();
  }

  Proposal propose(Receipt& receipt, std::int64_t most) override {
    if (played_ == horizon_) double_horizon();
    receipt.clear();
    const std::int64_t hold = schedule_.hold(dual_->support(), std::min(most, horizon_ - played_));
    played_ += std::max<std::int64_t>(hold, 1);
    if (hold > 0) return {.action = dual_->maximiser(), .explore = false, .hold = hold};
    const double reach = schedule_.sign() * radius_;
    receipt.push_back(static_cast<double>(schedule_.axis()));
    receipt.push_back(-step_ * (1 + dual_->support()) / reach);
    return {.action = Action::on_axis(schedule_.axis(), reach)};
  }

  void update(const Receipt& receipt, double loss) override {
    Archive::require(receipt.size() == 2);
    move(*dual_, stored_index(receipt[0], set_->dimension()), receipt[1] * loss);
    schedule_.forget_wait();
  }

  /// The paper's iterate x, which is the mean of the coming action.
  void recommend(Span action) override {
    std::ranges::fill(action, 0.0);
    const double support = dual_->support();
    if (support > 0) dual_->maximiser().add_to(action, support / (1 + support));
  }

  void archive(Archive& archive) override {
    archive(*dual_, schedule_, played_, horizon_);
    Archive::require(played_ >= 0 && played_ <= horizon_ && horizon_ > 0);
    require_sound_odds(dual_->support());
    set_steps();
  }

  bool can_sprint() const override { return options_.eta && options_.gamma; }

  // One probe is a chain of dependent operations. Four lp states advance in vector lanes; otherwise
  // the lanes take turns, so that their chains still overlap.
  void sprint(std::span<Lane> lanes, ConstSpan cost, double unit, std::int64_t rounds,
              const Watch& watch) const override {
    const double step = -step_ / unit;
    Group running{};
    std::size_t count = 0;
    for (const Lane& lane : lanes) {
      auto* learner = static_cast<Bmd*>(lane.learner);
      if (learner->begin_stretch(cost, step, rounds)) running[count++] = learner;
    }
    if constexpr (requires { typename Dual::Abreast; }) {
      if (count == SprintLanes::kLanes && has_lane_loops()) {
        const SprintLanes waits = play_abreast(running, cost, step, watch);
        for (std::size_t k = count; k-- > 0;) {
          if (!running[k]->play(std::llround(waits[k]), cost, step)) running[k] = running[--count];
        }
      }
    }
    const bool beyond_cache = cost.size() > 1 << 14;
    while (count > 0) {
      watch.throw_if_stopped();
      for (std::size_t k = 0; k < count; ++k) {
        if (beyond_cache) running[k]->prefetch(cost);
        if (!running[k]->play_next(cost, step)) [[unlikely]]
          running[k--] = running[--count];
      }
    }
    for (Lane& lane : lanes) {
      auto* learner = static_cast<Bmd*>(lane.learner);
      learner->dual_->take_tally(lane.action_sum);
      lane.probes = learner->probes_;
    }
  }

 private:
  using Group = std::array<Bmd*, kMostLanes>;

  void set_steps() {
    const BmdSteps theorem =
        theorem_steps(set_->dimension(), set_->constants().q, static_cast<double>(horizon_));
    step_ = options_.eta.value_or(theorem.eta) * static_cast<double>(set_->dimension());
    limit_ = 1 / options_.gamma.value_or(theorem.gamma) - 1;
  }

  /// Theta shrinks with the step, as in dual averaging, so nothing learnt is thrown away.
  void double_horizon() {
    const double before = step_;
    horizon_ *= 2;
    set_steps();
    dual_->shrink(step_ / before);
    schedule_.forget_wait();
  }

  /// The mirror step and the Bregman projection.
  [[gnu::always_inline]] void move(auto& dual, const auto& axis, const auto& amount) const {
    dual.add(axis, amount);
    if (all(dual.support() <= limit_)) [[likely]]
      return;
    dual.shrink(each([this](double s) { return std::min(1.0, limit_ / s); }, dual.support()));
  }

  /// A wait and the probe after it, where the cost on the probe's axis, times the step, is `slope`.
  template <class Real>
  [[gnu::always_inline]] void wait_and_probe(auto& dual, const Real& wait, const auto& axis,
                                             const Real& sign, const Real& slope) const {
    dual.tally_maximiser(wait);
    dual.tally_axis(axis, sign * radius_);
    move(dual, axis, slope * (1 + dual.support()));  // the probe's reach cancels
  }

  /// Plays all four until a wait reaches the end of the stretch. Returns the waits not yet played.
  ROTUND_LANE_LOOP SprintLanes play_abreast(Group group, ConstSpan cost, double step,
                                            const Watch& watch) const {
    typename Dual::Abreast duals({group[0]->dual_.get(), group[1]->dual_.get(),
                                  group[2]->dual_.get(), group[3]->dual_.get()});
    SprintLanes left =
        SprintLanes::of([&](std::size_t k) { return static_cast<double>(group[k]->left_); });
    std::int64_t probes = 0;
    for (std::size_t played = 1;;) {
      watch.throw_if_stopped();
      std::array<ProbeDraws, SprintLanes::kLanes> draws;
      for (std::size_t k = 0; k < SprintLanes::kLanes; ++k) {
        group[k]->schedule_.advance(played);
        draws[k] = group[k]->schedule_.draws();
      }
      const std::size_t count =
          std::min({draws[0].count, draws[1].count, draws[2].count, draws[3].count});
      for (played = 0; played < count; ++played) {
        const SprintLanes waits = geometric_wait(
            SprintLanes::of([&](std::size_t k) { return draws[k].exponentials[played]; }),
            duals.support());
        if (!all(waits < left)) [[unlikely]] {
          for (std::size_t k = 0; k < SprintLanes::kLanes; ++k) {
            group[k]->schedule_.advance(played);
            group[k]->left_ = std::llround(left[k]);
            group[k]->probes_ += probes + static_cast<std::int64_t>(played);
          }
          return waits;
        }
        left = left - (waits + 1);
        Axes axes;
        for (std::size_t k = 0; k < SprintLanes::kLanes; ++k) axes[k] = draws[k].axis(played);
        wait_and_probe(duals, waits, axes,
                       SprintLanes::of([&](std::size_t k) { return draws[k].sign(played); }),
                       step * SprintLanes::of([&](std::size_t k) { return cost[axes[k]]; }));
      }
      probes += static_cast<std::int64_t>(played);
    }
  }

  // These return false once the stretch is over.
  bool begin_stretch(ConstSpan cost, double step, std::int64_t rounds) {
    left_ = rounds;
    played_ += rounds;
    probes_ = 0;
    return play(schedule_.take_wait(dual_->support()), cost, step);
  }
  bool play_next(ConstSpan cost, double step) {
    return play(schedule_.draw(dual_->support()), cost, step);
  }

  [[gnu::always_inline]] bool play(std::int64_t wait, ConstSpan cost, double step) {
    if (wait >= left_) [[unlikely]] {
      dual_->tally_maximiser(static_cast<double>(left_));
      schedule_.leave_wait(wait - left_);
      return false;
    }
    left_ -= wait + 1;
    ++probes_;
    const std::size_t axis = schedule_.axis();
    wait_and_probe(*dual_, static_cast<double>(wait), axis, schedule_.sign(), step * cost[axis]);
    return true;
  }

  void prefetch(ConstSpan cost) const {
    __builtin_prefetch(&cost[schedule_.later_axis()]);
    dual_->prefetch(schedule_.later_axis());
  }

  GeometryPtr set_;
  std::unique_ptr<Dual> dual_;
  BmdOptions options_;
  double radius_, step_ = 0, limit_ = 0;
  std::int64_t played_ = 0, horizon_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t left_ = 0, probes_ = 0;  // of the current sprint
  ProbeSchedule schedule_;
};

}  // namespace

BmdSteps theorem_steps(std::size_t dimension, double q, double horizon) {
  horizon = std::max(horizon, 2.0);  // gamma must stay below 1
  return {std::pow(static_cast<double>(dimension), -1 / q) * std::pow(horizon, 1 / q - 1),
          1 / std::sqrt(horizon)};
}

LearnerPtr make_bmd(GeometryPtr set, const BmdOptions& options, const Random& random) {
  std::unique_ptr<DualState> dual = set->dual_state();
  if (dynamic_cast<LpDual<Square>*>(dual.get()) != nullptr) {
    return std::make_unique<Bmd<LpDual<Square>>>(std::move(set), std::move(dual), options, random);
  }
  if (dynamic_cast<LpDual<Power>*>(dual.get()) != nullptr) {
    return std::make_unique<Bmd<LpDual<Power>>>(std::move(set), std::move(dual), options, random);
  }
  return std::make_unique<Bmd<DualState>>(std::move(set), std::move(dual), options, random);
}

}  // namespace rotund
