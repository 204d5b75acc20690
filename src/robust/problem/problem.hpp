#pragma once

#include <chrono>
#include <cstdint>

#include "numeric/random.hpp"
#include "robust/problem/ambiguity.hpp"
#include "robust/problem/features.hpp"
#include "robust/problem/loss.hpp"

namespace rotund::robust {

enum class Intercept : std::uint8_t { kFree, kPenalized, kNone };

struct Formulation {
  Loss loss;
  Ambiguity ambiguity;
  double l2 = 1;
  Intercept intercept = Intercept::kFree;
  bool standardize = false;
};

/// Minimise the worst mean loss plus the sum of penalty_j model_j^2 / 2.
///
/// A model is the weights and then an intercept, and row x has the score <(x - centre, unit),
/// model> where `unit` is 0 without an intercept. Standardising only changes the centre and the
/// penalties, so the features are never copied and sparse ones stay sparse.
class Problem {
 public:
  Problem(FeaturesPtr features, Vector targets, Formulation formulation, const Workers& workers);

  /// One row at random from each run of `step`, with the same coordinates.
  Problem thinned(std::size_t step, Random& random) const;

  const Features& features() const { return *features_; }
  FeaturesPtr shared_features() const { return features_; }
  ConstSpan targets() const { return targets_; }
  const Formulation& formulation() const { return formulation_; }
  const Loss& loss() const { return formulation_.loss; }
  const Ambiguity& ambiguity() const { return ambiguity_; }
  const Workers& workers() const { return workers_; }
  std::size_t rows() const { return targets_.size(); }
  /// Of a model.
  std::size_t size() const { return penalties_.size(); }
  bool free_intercept() const { return formulation_.intercept == Intercept::kFree; }
  double unit() const { return formulation_.intercept == Intercept::kNone ? 0 : 1; }
  ConstSpan centre() const { return centre_; }
  ConstSpan penalties() const { return penalties_; }
  /// The mean square of each coordinate of (x - centre, unit).
  ConstSpan mean_squares() const { return mean_squares_; }

  /// No weights, and the mean target as the intercept where that is a free one of a regression.
  Vector baseline() const;
  /// The score of x = 0.
  double intercept(ConstSpan model) const;
  double penalty(ConstSpan model) const;
  /// The conjugate of the penalty, leaving out a free intercept.
  double dual_penalty(ConstSpan gradient) const;

  void score(ConstSpan model, Span scores) const;
  /// out = mean of pulls_i (x_i - centre, unit)
  void pull_back(ConstSpan pulls, Span out) const;
  /// Turns the sum of pulls_i x_i, followed by the sum of the pulls, into these coordinates.
  void centre_sum(Span sum) const;

  /// Rows read so far, also by thinned problems. Solvers that read single rows add their own.
  double rows_read() const { return *rows_read_; }
  void count_rows(std::size_t count) const { *rows_read_ += static_cast<double>(count); }
  /// Since the problem was set up.
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Problem() = default;

  Clock::time_point start_ = Clock::now();
  FeaturesPtr features_;
  Vector targets_;
  Formulation formulation_;
  Ambiguity ambiguity_;
  Workers workers_{};
  Vector centre_, penalties_, mean_squares_;
  std::shared_ptr<double> rows_read_ = std::make_shared<double>(0);
};

}  // namespace rotund::robust
