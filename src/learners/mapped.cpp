#include "learners/mapped.hpp"

#include "sets/affine.hpp"

namespace rotund {
namespace {

class Mapped final : public Learner {
 public:
  Mapped(LearnerPtr inner, const Frame& frame)
      : inner_(std::move(inner)), map_(frame.map), buffer_(frame.base->dimension()) {}

  Proposal propose(Receipt& receipt, std::int64_t most) override {
    Proposal proposal = inner_->propose(receipt, most);
    map_->forward(proposal.action, buffer_);
    proposal.action = {buffer_};
    return proposal;
  }
  void update(const Receipt& receipt, double loss) override { inner_->update(receipt, loss); }
  void abandon(const Receipt& receipt) override { inner_->abandon(receipt); }
  void rely_on(const Recall& recall) override { inner_->rely_on(recall); }
  void recommend(Span action) override {
    inner_->recommend(buffer_);
    map_->forward({buffer_}, action);
  }
  void archive(Archive& archive) override { inner_->archive(archive); }

 private:
  LearnerPtr inner_;
  std::shared_ptr<const AffineMap> map_;
  Vector buffer_;
};

}  // namespace

LearnerPlan mapped(LearnerPlan plan, const Frame& frame) {
  plan.make = [make = std::move(plan.make), frame](const Random& random) {
    return std::make_unique<Mapped>(make(random), frame);
  };
  if (plan.bounds && !frame.map->shift().empty()) {
    plan.bounds = [](const Conditions&) {
      return Bounds{.unmet = {"the set's shift adds an offset to the losses"}};
    };
  }
  return plan;
}

}  // namespace rotund
