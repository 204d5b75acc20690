#include "robust/problem/problem.hpp"

#include <cmath>

#include "core/refuse.hpp"

namespace rotund::robust {

Problem::Problem(FeaturesPtr features, Vector targets, Formulation formulation,
                 const Workers& workers)
    : features_(std::move(features)),
      targets_(std::move(targets)),
      formulation_(std::move(formulation)),
      ambiguity_(formulation_.ambiguity.on_rows(rows())),
      workers_(workers) {
  constexpr double kLargest = 1e50;  // fourth powers must stay finite
  if (max_abs(targets_) > kLargest) refuse("a target is beyond {}; rescale the targets", kLargest);
  const ColumnMoments moments = features_->moments(workers_);
  count_rows(rows());
  // A free intercept makes up for any centre, and the mean is the one that conditions best.
  const bool centred = free_intercept() || (formulation_.standardize && unit() != 0);
  for (std::size_t j = 0; j < features_->columns(); ++j) {
    const double mean = moments.means[j];
    const double variance = moments.variances[j];
    if (!(variance + mean * mean <= kLargest * kLargest)) {
      refuse("a feature has values beyond {}; rescale it", kLargest);
    }
    const bool varies = variance > 1e-28 * mean * mean + 1e-200;
    centre_.push_back(centred ? mean : 0);
    mean_squares_.push_back(variance + (centred ? 0 : mean * mean));
    penalties_.push_back(formulation_.l2 * (formulation_.standardize && varies ? variance : 1));
  }
  mean_squares_.push_back(unit());
  penalties_.push_back(free_intercept() ? 0 : formulation_.l2);
}

Problem Problem::thinned(std::size_t step, Random& random) const {
  Problem part;
  std::vector<std::size_t> chosen;
  for (std::size_t first = 0; first + step <= rows(); first += step) {
    chosen.push_back(first + random.below(step));
    part.targets_.push_back(targets_[chosen.back()]);
  }
  part.features_ = features_->subset(chosen);
  part.formulation_ = formulation_;
  part.ambiguity_ = ambiguity_.on_rows(chosen.size());
  part.workers_ = workers_;
  part.centre_ = centre_;
  part.penalties_ = penalties_;
  part.mean_squares_ = mean_squares_;
  part.rows_read_ = rows_read_;
  count_rows(chosen.size());
  return part;
}

Vector Problem::baseline() const {
  Vector model(size());
  if (free_intercept() && !loss().classifies()) {
    model.back() = total(targets_) / static_cast<double>(rows());
  }
  return model;
}

double Problem::intercept(ConstSpan model) const {
  return unit() * model.back() - dot(centre_, model);
}

double Problem::penalty(ConstSpan model) const {
  double sum = 0;
  for (std::size_t j = 0; j < size(); ++j) sum += penalties_[j] * model[j] * model[j];
  return sum / 2;
}

double Problem::dual_penalty(ConstSpan gradient) const {
  double sum = 0;
  for (std::size_t j = 0; j < size() - (free_intercept() ? 1 : 0); ++j) {
    sum += gradient[j] * gradient[j] / penalties_[j];
  }
  return sum / 2;
}

void Problem::score(ConstSpan model, Span scores) const {
  const ConstSpan weights = model.first(size() - 1);
  if (max_abs(weights) == 0) {
    std::ranges::fill(scores, intercept(model));
    return;
  }
  features_->apply(weights, intercept(model), scores, workers_);
  count_rows(rows());
}

void Problem::pull_back(ConstSpan pulls, Span out) const {
  features_->apply_transposed(pulls, out.first(size() - 1), workers_);
  out.back() = total(pulls);
  centre_sum(out);
  scale(1 / static_cast<double>(rows()), out, out);
  count_rows(rows());
}

void Problem::centre_sum(Span sum) const {
  add_scaled(-sum.back(), centre_, sum);
  sum.back() *= unit();
}

}  // namespace rotund::robust
