#include <array>
#include <cmath>

#include "robust/solvers/directions.hpp"

// With the rows u = (x - centre, unit), weights q, rates r and excess losses y, the Hessian is
//
//     penalties + mean(q loss'' u u') + mean(r / width * (a u)(a u)'),
//
// where the slopes a u of the last term are first regressed on 1, because the weights keep their
// sum, and also on y if they keep to the boundary of a ball.
namespace rotund::robust {
namespace {

double first_sample_size(const Problem& problem) {
  const auto width = static_cast<double>(problem.features().row_entries());
  // Enough for a step that gains two digits, or as many as cost what a pass does.
  return std::max(60.0 * static_cast<double>(problem.size()),
                  6 * static_cast<double>(problem.rows()) / width);
}

class Newton final : public Direction {
 public:
  Newton(const Problem& problem, const Random& random)
      : problem_(problem), random_(random), sample_size_(first_sample_size(problem)) {}

  void find(const SmoothedRisk& risk, ConstSpan /*model*/, ConstSpan gradient, Span step) override {
    choose_rows(risk);
    Matrix hessian = curvature(risk);
    const std::size_t last = problem_.size() - 1;
    Vector noise(problem_.size());
    for (std::size_t j = 0; j <= last; ++j) noise[j] = 1e-15 * hessian(j, j);
    if (problem_.unit() == 0) std::ranges::fill(hessian.row(last), 0.0);
    regress_out_constraints(risk, hessian);
    for (std::size_t j = 0; j <= last; ++j) hessian(j, j) += problem_.penalties()[j];
    // Where the loss is straight at every row, nothing else bounds the step of a free intercept.
    if (problem_.loss().classifies()) hessian(last, last) += std::abs(gradient[last]) / 8 + 1e-100;

    Matrix factor = hessian;
    for (int attempt = 0; !cholesky(factor); ++attempt) {
      if (attempt == 8) return scale(0, gradient, step);
      for (std::size_t j = 0; j <= last; ++j) hessian(j, j) += noise[j] *= 100;
      factor = hessian;
    }
    scale(-1, gradient, step);
    solve_lower(factor, step);
    solve_lower_transposed(factor, step);
  }

  /// A short step may mean that the sample missed rows that matter.
  void stepped(double length) override {
    if (sampled_ && length < 0.6) sample_size_ *= 2;
  }

 private:
  static double bend(const SmoothedRisk& risk, std::size_t i) {
    const Reweighting& worst = risk.reweighting();
    return worst.weights()[i] * risk.curvatures()[i] +
           worst.rates()[i] / worst.width() * risk.slopes()[i] * risk.slopes()[i];
  }

  /// Systematic sampling by curvature times length, with the length in units of each column's
  /// spread so that the few rows of a rare feature are all kept.
  void choose_rows(const SmoothedRisk& risk) {
    const std::size_t rows = problem_.rows();
    chances_.resize(rows);
    std::size_t curved = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      chances_[i] = bend(risk, i);
      curved += chances_[i] > 0 ? 1 : 0;
    }
    sampled_ = static_cast<double>(curved) > 2 * sample_size_;
    if (sampled_) multiply(chances_, lengths(), chances_);
    const double rate = sampled_ ? sample_size_ / total(chances_) : 1e300;
    chosen_.clear();
    shares_.clear();
    double due = random_.uniform();
    for (std::size_t i = 0; i < rows; ++i) {
      const double chance = std::min(rate * chances_[i], 1.0);
      due += chance;
      if (due < 1) continue;
      due -= 1;
      chosen_.push_back(i);
      shares_.push_back(1 / (chance * static_cast<double>(rows)));
    }
    problem_.count_rows(chosen_.size());
  }

  ConstSpan lengths() {
    if (lengths_.empty()) {
      Vector metric(problem_.size() - 1);
      for (std::size_t j = 0; j < metric.size(); ++j) {
        metric[j] = 1 / (problem_.mean_squares()[j] + problem_.penalties()[j]);
      }
      lengths_ = problem_.features().squared_lengths(problem_.centre(), metric, problem_.workers());
      for (double& length : lengths_) length += 1;
      problem_.count_rows(problem_.rows());
    }
    return lengths_;
  }

  Matrix curvature(const SmoothedRisk& risk) const {
    Vector weights(chosen_.size());
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      weights[k] = shares_[k] * bend(risk, chosen_[k]);
    }
    return problem_.features().gram(chosen_, weights, problem_.centre(), problem_.workers());
  }

  /// The regression is over the chosen rows, which keeps the Hessian positive, and the rows with
  /// no slope, which are never chosen but do take up weight.
  void regress_out_constraints(const SmoothedRisk& risk, Matrix& hessian) const {
    const Reweighting& worst = risk.reweighting();
    const auto rows = static_cast<double>(problem_.rows());
    double mass = 0;
    double mean = 0;
    double squares = 0;
    const auto include = [&](std::size_t i, double share) {
      const double rate = share * worst.rates()[i] / worst.width();
      if (rate <= 0) return;
      const double step = worst.excess(risk.losses()[i]) - mean;
      squares += rate * step * step * mass / (mass + rate);
      mass += rate;
      mean += step * rate / mass;
    };
    for (std::size_t k = 0; k < chosen_.size(); ++k) include(chosen_[k], shares_[k]);
    if (mass == 0) return;
    for (std::size_t i = 0; i < problem_.rows(); ++i) {
      // No chance but some rate, as one comparison: either half alone cannot be predicted.
      if (chances_[i] < std::min(worst.rates()[i], 1e-300)) include(i, 1 / rows);
    }
    const std::size_t count = worst.binds() && squares > 0 ? 2 : 1;
    std::array sums{Vector(problem_.size()), Vector(problem_.size())};
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const std::size_t i = chosen_[k];
      const double pull = shares_[k] * worst.rates()[i] / worst.width() * risk.slopes()[i];
      const std::array pulls{pull, pull * (worst.excess(risk.losses()[i]) - mean)};
      problem_.features().prefetch(chosen_[std::min(k + 4, chosen_.size() - 1)]);
      for (std::size_t c = 0; c < count && pull != 0; ++c) {
        problem_.features().add_row(i, pulls[c], sums[c]);
        sums[c].back() += pulls[c];
      }
    }
    for (std::size_t c = 0; c < count; ++c) {
      problem_.centre_sum(sums[c]);
      hessian.add_outer(-1 / (c == 0 ? mass : squares), sums[c], sums[c]);
    }
  }

  const Problem& problem_;
  Random random_;
  double sample_size_;
  bool sampled_ = false;
  Vector lengths_, chances_;
  std::vector<std::size_t> chosen_;
  /// What each chosen row stands for, as a share of all rows.
  Vector shares_;
};

}  // namespace

std::unique_ptr<Direction> make_newton(const Problem& problem, const Random& random) {
  return std::make_unique<Newton>(problem, random);
}

double newton_cost(const Problem& problem) {
  const auto rows = static_cast<double>(problem.rows());
  const auto size = static_cast<double>(problem.size());
  const auto width = static_cast<double>(problem.features().row_entries());
  // Products of dense tiles run several times as fast as a pass, which waits for memory.
  const double speed = width + 1 == size ? 10 : 2;
  const double gram = std::min(rows, first_sample_size(problem)) * width * width / speed;
  return 2 + (gram + size * size * (size / 10 + 8)) / (rows * (width + 20));
}

}  // namespace rotund::robust
