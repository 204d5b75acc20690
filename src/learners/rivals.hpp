#pragma once

#include "core/arguments.hpp"
#include "learners/plan.hpp"
#include "sets/geometry.hpp"

// Each function reads a learner's keys, fills in its textbook tuning for the horizon, and returns
// its plan. The catalogue declares the keys, and has checked that the set suits the learner.
namespace rotund {

struct PlanRequest {
  Arguments& arguments;
  GeometryPtr set;
  double horizon;

  double dimension() const { return static_cast<double>(set->dimension()); }
};

LearnerPlan plan_bcl(const PlanRequest& request);
LearnerPlan plan_scrible(const PlanRequest& request);
LearnerPlan plan_exp2(const PlanRequest& request);
LearnerPlan plan_exp3(const PlanRequest& request);
LearnerPlan plan_tsallis_inf(const PlanRequest& request);
LearnerPlan plan_fkm(const PlanRequest& request);
LearnerPlan plan_block_fw(const PlanRequest& request);
LearnerPlan plan_lin_ucb(const PlanRequest& request);
LearnerPlan plan_lin_ts(const PlanRequest& request);
LearnerPlan plan_spsa(const PlanRequest& request);
LearnerPlan plan_ftl(const PlanRequest& request);
LearnerPlan plan_hinted(const PlanRequest& request);

/// A bound of `value` that needs the textbook tuning for `horizon` and noiseless observations.
/// `unmet` is another reason why it does not apply, or empty.
std::function<Bounds(const Conditions&)> textbook_bound(double value, double horizon, bool textbook,
                                                        std::string unmet = {});

}  // namespace rotund
