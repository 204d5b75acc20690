#include "robust/solvers/perceptron.hpp"

#include <cmath>

#include "core/refuse.hpp"

// The game is the largest margin, max over |v| <= 1 of min over rows of <A_i, v>, where A_i is the
// row times its label, in coordinates that make the penalty |v|^2 / 2 and with all |A_i| <= 1. The
// best model is a multiple of that v.
namespace rotund::robust {
namespace {

/// An index in proportion to masses that add up to `sum`.
std::size_t pick(ConstSpan masses, double sum, Random& random) {
  constexpr std::size_t kRun = 64;
  double rest = random.uniform() * sum;
  std::size_t at = 0;
  for (; at + kRun < masses.size(); at += kRun) {
    const double run = total(masses.subspan(at, kRun));
    if (rest < run) break;
    rest -= run;
  }
  for (; at + 1 < masses.size() && rest >= masses[at]; ++at) rest -= masses[at];
  return at;
}

class Perceptron {
 public:
  Perceptron(const Problem& problem, const Random& random)
      : problem_(problem),
        random_(random),
        columns_(problem.features().transposed()),
        units_(problem.size()),
        sum_(problem.size()),
        average_(problem.size()),
        scratch_(problem.size()),
        weights_(problem.rows(), 1.0),
        picks_(problem.rows()),
        column_(problem.rows()) {
    for (std::size_t j = 0; j < units_.size(); ++j) scratch_[j] = 1 / problem.penalties()[j];
    const Vector lengths = problem.features().squared_lengths(
        problem.centre(), ConstSpan(scratch_).first(units_.size() - 1), problem.workers());
    const double longest = max_abs(lengths) + problem.unit() * scratch_.back() + 1e-200;
    for (std::size_t j = 0; j < units_.size(); ++j) units_[j] = std::sqrt(scratch_[j] / longest);
    problem.count_rows(2 * problem.rows());
  }

  /// Starts again, with the step sizes for this many steps.
  void run(std::size_t steps) {
    const auto horizon = static_cast<double>(steps);
    const double stride = 1 / std::sqrt(2 * horizon);
    const double rate =
        std::min(std::sqrt(std::log(static_cast<double>(problem_.rows())) / horizon), 0.5);
    for (Vector* zeroed : {&sum_, &average_, &picks_}) std::ranges::fill(*zeroed, 0.0);
    std::ranges::fill(weights_, 1.0);
    for (std::size_t t = 0; t < steps; ++t) {
      problem_.workers().watch->throw_if_stopped();
      const double mass = total(weights_);
      add_row(pick(weights_, mass, random_), stride);
      multiply(sum_, sum_, scratch_);
      const double square = total(scratch_);
      if (square == 0) continue;
      const double shrink = 1 / std::max(1.0, std::sqrt(square));
      add_scaled(shrink, sum_, average_);
      const std::size_t j = pick(scratch_, square, random_);
      if (sum_[j] != 0) reweigh(j, rate * shrink * square / sum_[j], 1 / mass);
    }
    problem_.count_rows(static_cast<std::size_t>(horizon * rows_a_step()));
  }

  /// The entries of a row and a column, counted in rows.
  double rows_a_step() const {
    return 1 + static_cast<double>(problem_.rows()) / static_cast<double>(problem_.size());
  }

  void offer(Certificate& certificate) {
    multiply(average_, units_, scratch_);
    problem_.score(scratch_, column_);
    multiply(column_, problem_.targets(), weights_);
    const double margin = extremes(weights_).least;
    if (margin > 0) {
      const double multiple = std::min(1 / margin, margin / (2 * problem_.penalty(scratch_)));
      scale(multiple, scratch_, scratch_);
      scale(multiple, column_, column_);
      certificate.offer_model(scratch_, column_);
    }
    // Slopes of -s times the label bound the optimum by s - s^2 cost.
    multiply(picks_, problem_.targets(), column_);
    scale(static_cast<double>(problem_.rows()) / std::max(total(picks_), 1.0), column_, column_);
    problem_.pull_back(column_, scratch_);
    scale(-std::min(1.0, 1 / (2 * problem_.dual_penalty(scratch_))), problem_.targets(), column_);
    certificate.offer_bound(picks_, column_);
  }

 private:
  void add_row(std::size_t i, double stride) {
    picks_[i] += 1;
    std::ranges::fill(scratch_, 0.0);
    scratch_.back() = problem_.targets()[i];
    problem_.features().add_row(i, scratch_.back(), scratch_);
    problem_.centre_sum(scratch_);
    multiply(scratch_, units_, scratch_);
    add_scaled(stride, scratch_, sum_);
  }

  /// Column j, times `gain`, estimates every row's margin times the rate.
  void reweigh(std::size_t j, double gain, double normaliser) {
    const bool intercept = j + 1 == problem_.size();
    gain *= units_[j];
    std::ranges::fill(column_, gain * (intercept ? problem_.unit() : -problem_.centre()[j]));
    if (!intercept) columns_->add_row(j, gain, column_);
    multiply(column_, problem_.targets(), column_);
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      const double margin = std::clamp(column_[i], -1.0, 1.0);
      // The floor keeps clear of subnormal numbers, which are slow.
      weights_[i] = weights_[i] * normaliser * (1 - margin + margin * margin) + 1e-100;
    }
  }

  const Problem& problem_;
  Random random_;
  FeaturesPtr columns_;
  Vector units_, sum_, average_, scratch_, weights_, picks_, column_;
};

}  // namespace

void train_perceptron(const Problem& problem, const Random& random, Certificate& certificate) {
  if (!problem.loss().has_corner() || !problem.ambiguity().is_simplex() ||
      problem.free_intercept()) {
    refuse(
        "perceptron finds a hard margin: it needs the hinge loss, the simplex, and an intercept "
        "that is penalized or none; otherwise use auto");
  }
  constexpr double kPassesToOffer = 3;
  Perceptron perceptron(problem, random);
  const double steps_a_pass = static_cast<double>(problem.rows()) / perceptron.rows_a_step();
  bool last = false;
  for (double stretch = 1; !last && !certificate.reached(); stretch *= 4) {
    const double left = certificate.passes_left() - kPassesToOffer;
    last = left < 3 * stretch + kPassesToOffer;
    perceptron.run(static_cast<std::size_t>(std::max((last ? left : stretch) * steps_a_pass, 1.0)));
    perceptron.offer(certificate);
    certificate.checkpoint(certificate.objective(), certificate.gap());
  }
}

}  // namespace rotund::robust
