#include "robust/solvers/sgd.hpp"

#include <cmath>

#include "core/refuse.hpp"
#include "robust/solvers/smoothed.hpp"

namespace rotund::robust {
namespace {

/// Steps of size (furthest distance from the start) / sqrt(sum of squared gradients), the rule of
/// Ivgi, Hinder and Carmon, with both measured in units of each column's spread. The result is an
/// average that favours late steps. The distance is that average's, which noise does not inflate.
class GradientSteps {
 public:
  GradientSteps(const Problem& problem, double score_size, double boost)
      : problem_(problem),
        boost_(boost),
        start_(problem.baseline()),
        model_(start_),
        average_(start_),
        metric_(problem.size()),
        inverse_metric_(problem.size()),
        scratch_(problem.size()),
        reach_(0.3 * score_size) {
    for (std::size_t j = 0; j < problem.size(); ++j) {
      metric_[j] = problem.mean_squares()[j] + problem.penalties()[j];
      inverse_metric_[j] = 1 / metric_[j];
    }
  }

  ConstSpan model() const { return model_; }
  ConstSpan average() const { return average_; }

  /// Adds the penalty's gradient to that of the risk, and steps.
  void step(Span gradient) {
    multiply(problem_.penalties(), model_, scratch_);
    add_scaled(1, scratch_, gradient);
    multiply(gradient, inverse_metric_, scratch_);
    squares_ += dot(gradient, scratch_);
    if (squares_ == 0) return;
    add_scaled(-boost_ * reach_ / std::sqrt(squares_), scratch_, model_);
    combine(1, average_, -1, start_, scratch_);
    multiply(scratch_, scratch_, scratch_);
    reach_ = std::max(reach_, std::sqrt(dot(scratch_, metric_)));
    steps_ += 1;
    const double share = (kRecency + 1) / (steps_ + kRecency);
    combine(share, model_, 1 - share, average_, average_);
  }

 private:
  static constexpr double kRecency = 2;

  const Problem& problem_;
  double boost_;
  Vector start_, model_, average_, metric_, inverse_metric_, scratch_;
  double reach_, squares_ = 0, steps_ = 0;
};

/// For each row, the sums of the weights and of the weighted slopes that the steps used.
struct Played {
  Vector weights, pulls;
};

/// One row's scores, and what the loss makes of them.
class RowTerms {
 public:
  explicit RowTerms(const Problem& problem)
      : problem_(problem),
        intercepts_(problem.outputs()),
        scores_(intercepts_),
        slopes_(intercepts_) {}

  void use(ConstSpan model) {
    model_ = model;
    for (std::size_t k = 0; k < intercepts_.size(); ++k) {
      intercepts_[k] = problem_.intercept(problem_.part(model, k));
    }
  }

  double loss(std::size_t row) {
    for (std::size_t k = 0; k < scores_.size(); ++k) {
      scores_[k] =
          problem_.features().row_dot(row, model_.subspan(k * problem_.width())) + intercepts_[k];
    }
    target_ = problem_.targets()[row];
    if (!problem_.loss().is_softmax()) return problem_.loss().value(scores_[0], target_);
    double value = 0;
    double curvature = 0;
    softmax_terms(scores_, {&target_, 1}, {0, 1}, {{&value, 1}, slopes_, {&curvature, 1}});
    return value;
  }

  /// Of the last row.
  double slope(std::size_t k) const {
    return problem_.loss().is_softmax() ? slopes_[k] : problem_.loss().slope(scores_[0], target_);
  }

 private:
  const Problem& problem_;
  ConstSpan model_;
  Vector intercepts_, scores_, slopes_;
  double target_ = 0;
};

Played train(const Problem& problem, Sampler& sampler, GradientSteps& steps, double rows) {
  Played played{Vector(problem.rows()), Vector(problem.outputs() * problem.rows())};
  const Features& features = problem.features();
  // A step touches every weight, so a batch of sparse rows holds about as many entries.
  const std::size_t batch =
      std::max<std::size_t>(std::min<std::size_t>(16, (problem.rows() + 3) / 4),
                            std::min(problem.width() / features.row_entries(), problem.rows() / 8));
  std::vector<Draw> draws(batch);
  Vector gradient(problem.size());
  RowTerms terms(problem);
  for (std::size_t done = 0; static_cast<double>(done + batch) <= rows; done += batch) {
    problem.workers().watch->throw_if_stopped();
    for (Draw& draw : draws) {
      draw = sampler.draw();
      features.prefetch(draw.row);
      __builtin_prefetch(&problem.targets()[draw.row]);
    }
    terms.use(steps.model());
    std::ranges::fill(gradient, 0.0);
    for (const Draw& draw : draws) {
      const double loss = terms.loss(draw.row);
      if (!(loss < 1e100)) refuse("the steps diverged; lower the solver's step, or use auto");
      const double weight = sampler.weight(draw, loss) / static_cast<double>(batch);
      sampler.tell(draw, loss);
      if (weight == 0) continue;
      played.weights[draw.row] += weight;
      for (std::size_t k = 0; k < problem.outputs(); ++k) {
        const double pull = weight * terms.slope(k);
        problem.add_pull(draw.row, k, pull, gradient);
        played.pulls[k * problem.rows() + draw.row] += pull;
      }
    }
    for (std::size_t k = 0; k < problem.outputs(); ++k)
      problem.centre_sum(problem.part(gradient, k));
    steps.step(gradient);
    problem.count_rows(batch);
  }
  return played;
}

/// The steps' own gradients nearly cancel, which makes a good bound where the hard rows are few.
void bound_by(const Problem& problem, Played played, Certificate& certificate) {
  for (std::size_t at = 0; at < played.pulls.size(); ++at) {
    const double weight = played.weights[at % problem.rows()];
    if (weight > 0) played.pulls[at] /= weight;
  }
  certificate.offer_bound(problem.units().reweighting(played.weights), played.pulls);
}

/// The gradient at a model gives a bound, but at a corner only once that is rounded by about the
/// model's error, which is unknown. So several levels are tried, at one pass each.
void bound_at(const Problem& problem, ConstSpan scores, int levels, Certificate& certificate) {
  const double loss_size = problem.loss().classifies() ? 1 : certificate.risk(scores) + 1e-200;
  for (double level = 0.5; levels-- > 0 && !certificate.reached(); level /= 5) {
    SmoothedRisk risk(problem, level, loss_size);
    if (!std::isfinite(risk.evaluate(scores))) return;
    certificate.offer_bound(risk.reweighting().weights(), risk.slopes());
  }
}

}  // namespace

void train_by_sampling(const Problem& problem, Sampler& sampler, double boost,
                       Certificate& certificate) {
  constexpr int kLevels = 4;
  constexpr double kPassesToCertify = 2 + kLevels;
  const auto rows = static_cast<double>(problem.rows());
  const double score_size =
      problem.loss().classifies() ? 1 : std::sqrt(2 * certificate.baseline_objective());
  GradientSteps steps(problem, score_size, boost);
  Vector scores(problem.outputs() * problem.rows());
  // Scoring the model costs a pass, so the stretches between scorings double.
  double sampled = 0;
  for (bool last = false; !last && !certificate.reached();) {
    const double left = certificate.passes_left() - kPassesToCertify;
    double stretch = std::max(sampled, 0.5);
    last = left < 1.25 * stretch + kPassesToCertify;
    if (last) stretch = left;
    Played played = train(problem, sampler, steps, stretch * rows);
    sampled += stretch;
    const double before = certificate.objective();
    problem.score(steps.average(), scores);
    const double objective = certificate.offer_model(steps.average(), scores);
    if (last || std::abs(before - objective) < 4 * certificate.tolerance()) {
      bound_by(problem, std::move(played), certificate);
      bound_at(problem, scores, kLevels, certificate);
    }
    certificate.checkpoint(objective, certificate.gap());
  }
}

}  // namespace rotund::robust
