#pragma once

#include <chrono>
#include <cstdint>

#include "numeric/random.hpp"
#include "robust/problem/ambiguity.hpp"
#include "robust/problem/features.hpp"
#include "robust/problem/loss.hpp"
#include "robust/problem/rebase.hpp"
#include "robust/problem/units.hpp"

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
/// penalties, so sparse features stay sparse. Where the
/// loss takes several scores, models and the scores of all rows have a part for each, in a row.
class Problem {
 public:
  Problem(FeaturesPtr features, Vector targets, Units units, Formulation formulation,
          const Workers& workers);

  /// One row at random from each run of `step`, with the same coordinates.
  Problem thinned(std::size_t step, Random& random) const;

  const Features& features() const { return *features_; }
  FeaturesPtr shared_features() const { return features_; }
  ConstSpan targets() const { return targets_; }
  const Units& units() const { return *units_; }
  const Formulation& formulation() const { return formulation_; }
  const Loss& loss() const { return formulation_.loss; }
  const Ambiguity& ambiguity() const { return ambiguity_; }
  const Workers& workers() const { return workers_; }
  std::size_t rows() const { return targets_.size(); }
  std::size_t outputs() const { return loss().outputs; }
  /// Of a model's part for one score.
  std::size_t width() const { return centre_.size() + 1; }
  /// Of a model.
  std::size_t size() const { return penalties_.size(); }
  /// The part for score k, of a model or of the scores of all rows.
  template <class Numbers>
  auto part(Numbers& all, std::size_t k) const {
    const std::size_t length = all.size() / outputs();
    return std::span(all).subspan(k * length, length);
  }
  bool free_intercept() const { return formulation_.intercept == Intercept::kFree; }
  double unit() const { return formulation_.intercept == Intercept::kNone ? 0 : 1; }
  ConstSpan centre() const { return centre_; }
  ConstSpan penalties() const { return penalties_; }
  /// The mean square of each coordinate of (x - centre, unit).
  ConstSpan mean_squares() const { return mean_squares_; }

  /// No weights, and the mean target as the intercept where that is a free one of a regression.
  Vector baseline() const;
  /// The score of x = 0, for a part of a model.
  double intercept(ConstSpan model) const;
  /// What turns that and the weights into the units of the features as they were given.
  const Rebase& rebase() const { return rebase_; }
  double penalty(ConstSpan model) const;
  /// The conjugate of the penalty, leaving out a free intercept.
  double dual_penalty(ConstSpan gradient) const;

  Vector scores(ConstSpan model) const;
  void score(ConstSpan model, Span scores) const;
  /// out = mean of pulls_i (x_i - centre, unit)
  void pull_back(ConstSpan pulls, Span out) const;
  /// Adds pull * (x_row, 1) to the part of `sums` for output `k`.
  void add_pull(std::size_t row, std::size_t k, double pull, Span sums) const {
    const Span sum = sums.subspan(k * width(), width());
    features().add_row(row, pull, sum);
    sum.back() += pull;
  }
  /// Turns the sum of pulls_i x_i, followed by the sum of the pulls, into a part of a model.
  void centre_sum(Span sum) const;

  /// Rows read so far, also by thinned problems. Solvers that read single rows add their own.
  double rows_read() const { return *rows_read_; }
  void count_rows(std::size_t count) const { *rows_read_ += static_cast<double>(count); }
  /// Since the problem was set up.
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Problem() = default;
  void choose_coordinates();

  Clock::time_point start_ = Clock::now();
  FeaturesPtr features_;
  Vector targets_;
  std::shared_ptr<const Units> units_;
  Rebase rebase_;
  Formulation formulation_;
  Ambiguity ambiguity_;
  Workers workers_{};
  Vector centre_, penalties_, mean_squares_;
  std::shared_ptr<double> rows_read_ = std::make_shared<double>(0);
};

}  // namespace rotund::robust
