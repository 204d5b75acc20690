#include "tuning/tuners/learner_tuner.hpp"

#include <algorithm>
#include <cmath>

#include "core/refuse.hpp"
#include "core/spec.hpp"
#include "tuning/space/ball.hpp"
#include "tuning/tuners/fences.hpp"

namespace rotund {
namespace {

constexpr double kEdge = 1 + 1e-9;  // of a range, with room for rounding

class LearnerTuner final : public Tuner {
 public:
  LearnerTuner(const LearnerPlan& plan, const GeometryPtr& set, const StudyOptions& options)
      : set_(set),
        ball_(options.parameters, set),
        learner_(plan.make(Random(options.seed.value_or(0)))),
        kind_(Spec(plan.spec).kind()),
        maximize_(options.maximize.value_or(false)),
        fences_(Terms(options.guards ? set->centre() : Vector()), limits_of(options)) {
    if (plan.feedback == Feedback::kFull) {
      refuse(
          "{} needs each whole loss vector, so it works in runs only; in a study, use a bandit "
          "learner such as auto",
          kind_);
    }
    if (!fences_.empty() &&
        (set->listed_actions() || (!set->projects() && !set->gauge(set->centre()))))
      refuse(
          "guards need a set within which actions can be moved: one with a gauge or a projection, "
          "and no list");
    if (plan.bounded) range_ = plan.stated_range.value_or(LossRange());
    learner_->rely_on([this](std::int64_t offset) { return loss_of_neighbour(offset); });
  }

  bool propose(const Outlook& /*outlook*/, Span settings, Receipt& receipt,
               Random& rounding) override {
    const Proposal proposal = learner_->propose(receipt, 1);
    proposal.action.write(settings);
    if (!fences_.empty()) steer(settings, receipt);
    if (!ball_.bare()) {
      ball_.confine(settings);
      ball_.decode(settings, &rounding);
    }
    return proposal.explore;
  }

  void check(const Result& result) const override {
    if (!range_ || std::abs(result.loss - range_->middle()) <= range_->half_width() * kEdge) return;
    refuse(
        "the loss {0} is outside the range [{1}, {2}] that {3} needs; state the true range as "
        "{3}:low=...,high=..., or use the default learner, auto, which needs none",
        result.loss, range_->low, range_->high, kind_);
  }

  void observe(const History& history, const Trial& trial) override {
    if (trial.receipt == nullptr || trial.receipt->empty()) return;
    const Receipt& receipt = fences_.empty() ? *trial.receipt : observe_guards(trial);
    if (receipt.empty()) return;
    history_ = &history;
    observed_ = trial.id;
    const double loss = loss_of(trial);
    std::isnan(loss) ? learner_->abandon(receipt) : learner_->update(receipt, loss);
  }

  void forget(std::int64_t /*id*/) override { fences_.restart(); }

  Advice recommend() override {
    Advice advice{Vector(set_->dimension())};
    learner_->recommend(advice.settings);
    ball_.confine(advice.settings);
    if (!fences_.empty()) {
      fences_.steer(advice.settings, moves());
      if (!fences_.secure(advice.settings, moves())) advice.settings = set_->centre();
    }
    advice.reach = set_->gauge(advice.settings);
    ball_.decode(advice.settings);
    return advice;
  }

  bool keeps_a_beat() const override { return true; }

  void archive(Archive& archive) override {
    archive(*learner_);
    if (!fences_.empty()) archive(fences_, width_);
  }

 private:
  Fences::Moves moves() const {
    return {[](Span) {}, [this](Span point) { confine(point); }};
  }

  void confine(Span point) const {
    if (set_->projects()) {
      set_->project(point);
    } else {
      scale(1 / std::max(1.0, set_->gauge(point).value_or(1)), point, point);
    }
    ball_.confine(point);
  }

  /// The learner plays on as if there were no guards. Its centre is moved within the fences, and
  /// its probe goes along. The receipt keeps the point, which a bare set's store does not.
  [[gnu::noinline]] void steer(Span point, Receipt& receipt) {
    Vector centre(point.size());
    learner_->recommend(centre);
    combine(1, point, -1, centre, point);
    fences_.steer(centre, moves());
    if (fences_.is_due()) fences_.survey(centre);
    width_ += (dot(point, point) / static_cast<double>(point.size()) - width_) / 10;
    fences_.narrow(point, {[this](Span slopes) { scale(width_, slopes, slopes); }});
    add_scaled(1, centre, point);
    confine(point);
    receipt.insert(receipt.end(), point.begin(), point.end());
  }

  /// Returns the learner's own part of the receipt.
  [[gnu::noinline]] const Receipt& observe_guards(const Trial& trial) {
    Archive::require(trial.receipt->size() >= set_->dimension());
    const ConstSpan point = ConstSpan(*trial.receipt).last(set_->dimension());
    if (trial.result != nullptr) fences_.observe(point, trial.result->guards);
    own_receipt_.assign(trial.receipt->data(), point.data());
    return own_receipt_;
  }

  double loss_of(const Result& result) const {
    // Only where the study compares, or takes an offset off, can a loss be beyond the range.
    const double loss =
        range_ ? std::clamp((result.loss - range_->middle()) / range_->half_width(), -kEdge, kEdge)
               : result.loss;
    return maximize_ ? -loss : loss;
  }

  /// NaN if there is none.
  double loss_of(const Trial& trial) const {
    if (trial.fate == Fate::kFailed) return penalty(trial.id);
    return trial.result != nullptr ? loss_of(*trial.result) : std::nan("");
  }

  /// What a failure counts as: well above the losses just before it, and the worst of a range.
  double penalty(std::int64_t id) const {
    constexpr std::int64_t kLookBack = 30;
    if (range_) return 1;
    Vector losses;
    for (std::int64_t offset = -1; offset >= -kLookBack; --offset) {
      const std::optional<Trial> earlier = history_->neighbour(id, offset);
      if (earlier && earlier->result != nullptr) losses.push_back(loss_of(*earlier->result));
    }
    if (losses.size() < 2) return std::nan("");
    const auto [least, most] = std::ranges::minmax(losses);
    return std::min(most + 2 * (most - least), std::numeric_limits<double>::max());
  }

  std::optional<double> loss_of_neighbour(std::int64_t offset) const {
    const std::optional<Trial> trial = history_->neighbour(observed_, offset);
    if (!trial || trial->fate == Fate::kOpen) return std::nullopt;
    return loss_of(*trial);
  }

  GeometryPtr set_;
  Ball ball_;
  LearnerPtr learner_;
  std::string kind_;
  std::optional<LossRange> range_;
  bool maximize_;
  Fences fences_;
  /// The probes' mean square along an axis.
  double width_ = 0;
  Receipt own_receipt_;
  // While a trial is observed.
  const History* history_ = nullptr;
  std::int64_t observed_ = 0;
};

}  // namespace

TunerPtr make_learner_tuner(const LearnerPlan& plan, const GeometryPtr& set,
                            const StudyOptions& options) {
  return std::make_unique<LearnerTuner>(plan, set, options);
}

}  // namespace rotund
