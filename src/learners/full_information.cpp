// Learners that see each whole loss vector, to show the price of seeing one number.
#include <algorithm>
#include <cmath>

#include "learners/rivals.hpp"

namespace rotund {
namespace {

class FollowTheLeader final : public FullInformationLearner {
 public:
  explicit FollowTheLeader(GeometryPtr set)
      : set_(std::move(set)), gain_(set_->dimension()), action_(gain_.size()) {}

  Proposal propose(Receipt& receipt, std::int64_t /*most*/) override {
    receipt.clear();
    recommend(action_);
    return {.action = {action_}, .explore = false};
  }
  void observe(ConstSpan cost) override { add_scaled(-1, cost, gain_); }
  void recommend(Span action) override { set_->support(gain_, action); }
  void archive(Archive& archive) override { archive(gain_); }

 private:
  GeometryPtr set_;
  Vector gain_, action_;
};

/// Leaning against the hint makes the loss strongly convex in the iterate, so gradient descent has
/// logarithmic regret.
class Hinted final : public FullInformationLearner {
 public:
  explicit Hinted(const Geometry& ball)
      : radius_(ball.euclidean_radii().outer),
        point_(ball.dimension()),
        hint_(point_.size()),
        action_(point_.size()) {}

  void hint(ConstSpan direction) override { std::ranges::copy(direction, hint_.begin()); }

  Proposal propose(Receipt& receipt, std::int64_t /*most*/) override {
    receipt.clear();
    combine(1, point_, (dot(point_, point_) - 1) / 2, hint_, action_);
    return {.action = {action_, radius_}, .explore = false};
  }

  void observe(ConstSpan cost) override {
    const double agreement = radius_ * dot(hint_, cost);
    convexity_ += agreement;
    combine(1 - agreement / convexity_, point_, -radius_ / convexity_, cost, point_);
    scale(1 / std::max(1.0, euclidean_norm(point_)), point_, point_);
  }

  void recommend(Span action) override { scale(radius_, point_, action); }
  void archive(Archive& archive) override { archive(point_, convexity_); }

 private:
  double radius_, convexity_ = 1;
  Vector point_, hint_, action_;
};

Bounds leader_bounds(const Geometry& set, const Conditions& conditions) {
  const SetConstants constants = set.constants();
  if (!constants.alpha || !set.symmetric()) return {.unmet = {"the set is not curved and centred"}};
  if (conditions.growth == 0)
    return {.unmet = {"the summed losses are not known to grow steadily"}};
  const double b = constants.q / (constants.q - 1);
  const auto rounds = static_cast<double>(conditions.rounds);
  const double sum = 1 + (b == 2 ? std::log(rounds) : (std::pow(rounds, 2 - b) - 1) / (2 - b));
  return {.published = 1 + sum / (b * std::pow(*constants.alpha * conditions.growth, b - 1))};
}

}  // namespace

LearnerPlan plan_ftl(const PlanRequest& request) {
  return {
      .make = [set = request.set](const Random&) { return std::make_unique<FollowTheLeader>(set); },
      .bounds = [set = request.set](
                    const Conditions& conditions) { return leader_bounds(*set, conditions); },
      .feedback = Feedback::kFull};
}

LearnerPlan plan_hinted(const PlanRequest& request) {
  const double quality = request.arguments.number_or("quality", 0.5, {0, 1, true});
  return {.make = [set = request.set](const Random&) { return std::make_unique<Hinted>(*set); },
          .bounds = textbook_bound(0.5 + 2 / quality * std::log1p(request.horizon), request.horizon,
                                   true),
          .feedback = Feedback::kFull,
          .hint_quality = quality};
}

}  // namespace rotund
