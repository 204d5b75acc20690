#include "tuning/tuners/learner_tuner.hpp"

#include <cmath>

#include "core/refuse.hpp"
#include "core/spec.hpp"

namespace rotund {
namespace {

class LearnerTuner final : public Tuner {
 public:
  LearnerTuner(const LearnerPlan& plan, std::uint64_t seed, bool maximize)
      : learner_(plan.make(Random(seed))), kind_(Spec(plan.spec).kind()), maximize_(maximize) {
    if (plan.feedback == Feedback::kFull) {
      refuse(
          "{} needs each whole loss vector, so it works in runs only; in a study, use a bandit "
          "learner such as auto",
          kind_);
    }
    if (plan.bounded) range_ = plan.stated_range.value_or(LossRange());
    learner_->rely_on([this](std::int64_t offset) { return loss_of_neighbour(offset); });
  }

  bool propose(const History& /*history*/, Span point, Receipt& receipt) override {
    const Proposal proposal = learner_->propose(receipt, 1);
    proposal.action.write(point);
    return proposal.explore;
  }

  void check(const Result& result) const override {
    if (!range_ || std::abs(result.loss - range_->middle()) <= range_->half_width() * (1 + 1e-9))
      return;
    refuse(
        "the loss {0} is outside the range [{1}, {2}] that {3} needs; state the true range as "
        "{3}:low=...,high=..., or use the default learner, auto, which needs none",
        result.loss, range_->low, range_->high, kind_);
  }

  void observe(const History& history, const Trial& trial) override {
    history_ = &history;
    observed_ = trial.id;
    if (trial.result == nullptr) return learner_->abandon(*trial.receipt);
    learner_->update(*trial.receipt, loss_of(*trial.result));
  }

  void recommend(const History& /*history*/, Span point) override { learner_->recommend(point); }
  void archive(Archive& archive) override { archive(*learner_); }

 private:
  double loss_of(const Result& result) const {
    const double loss =
        range_ ? (result.loss - range_->middle()) / range_->half_width() : result.loss;
    return maximize_ ? -loss : loss;
  }

  std::optional<double> loss_of_neighbour(std::int64_t offset) const {
    Archive::require(observed_ + offset >= 0 && observed_ + offset < history_->size());
    const Trial trial = history_->find(observed_ + offset);
    if (trial.fate == Fate::kOpen) return std::nullopt;
    return trial.result != nullptr ? loss_of(*trial.result) : std::nan("");
  }

  LearnerPtr learner_;
  std::string kind_;
  std::optional<LossRange> range_;
  bool maximize_;
  // While a trial is observed.
  const History* history_ = nullptr;
  std::int64_t observed_ = 0;
};

}  // namespace

TunerPtr make_learner_tuner(const LearnerPlan& plan, std::uint64_t seed, bool maximize) {
  return std::make_unique<LearnerTuner>(plan, seed, maximize);
}

}  // namespace rotund
