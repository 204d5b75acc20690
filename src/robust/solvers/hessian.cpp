#include "robust/solvers/hessian.hpp"

#include <array>
#include <numeric>

namespace rotund::robust {
namespace {

/// How fast a unit's weight follows its loss.
double stiffness(const Problem& problem, const SmoothedRisk& risk, std::size_t unit) {
  return problem.units().mass(unit) * risk.reweighting().rates()[unit] / risk.reweighting().width();
}

/// A weighted mean and sum of squares, kept up to date.
struct Spread {
  double mass = 0, mean = 0, squares = 0;

  void include(double value, double weight) {
    if (weight <= 0) return;
    const double step = value - mean;
    squares += weight * step * step * mass / (mass + weight);
    mass += weight;
    mean += step * weight / mass;
  }
};

class HessianBuilder {
 public:
  HessianBuilder(const Problem& problem, const SmoothedRisk& risk, const RowSample& sample)
      : problem_(problem), risk_(risk), sample_(sample), hessian_(problem.size(), problem.size()) {
    sums_.fill(Vector(problem.size()));
  }

  Matrix build(ConstSpan bends, Span noise) && {
    for (std::size_t k = 0; k < problem_.outputs(); ++k) {
      for (std::size_t l = 0; l <= k; ++l) add_block(k, l);
    }
    if (!problem_.ambiguity().is_mean())
      problem_.units().grouped() ? add_groups() : sum_rows(bends);
    for (std::size_t j = 0; j < noise.size(); ++j) noise[j] = hessian_(j, j);
    if (excesses_.mass > 0) hessian_.add_outer(-1 / excesses_.mass, sums_[0], sums_[0]);
    if (regressors() == 2) hessian_.add_outer(-1 / excesses_.squares, sums_[1], sums_[1]);
    return std::move(hessian_);
  }

 private:
  double slope(std::size_t k, std::size_t i) const {
    return risk_.slopes()[k * problem_.rows() + i];
  }
  double excess(std::size_t unit) const { return risk_.reweighting().excess(risk_.losses()[unit]); }
  std::size_t regressors() const {
    return risk_.reweighting().binds() && excesses_.squares > 0 ? 2 : 1;
  }

  /// The second derivative in two of a row's scores.
  double bend(std::size_t i, std::size_t k, std::size_t l) const {
    double curvature = risk_.curvatures()[i];
    if (problem_.loss().is_softmax()) {
      const auto is_own = [&](std::size_t c) {
        return problem_.targets()[i] == static_cast<double>(c) ? 1 : 0;
      };
      curvature = (slope(k, i) + is_own(k)) * ((k == l ? 1 : 0) - is_own(l) - slope(l, i));
    }
    const double own = problem_.units().grouped() ? 0 : stiffness(problem_, risk_, i);
    return risk_.row_weights()[i] * curvature + own * slope(k, i) * slope(l, i);
  }

  void add_block(std::size_t k, std::size_t l) {
    // A Gram matrix takes roots of its weights, so the negative ones get one of their own.
    std::array<RowSample, 2> by_sign;
    for (std::size_t at = 0; at < sample_.rows.size(); ++at) {
      const double weight = sample_.shares[at] * bend(sample_.rows[at], k, l);
      if (weight == 0) continue;
      RowSample& side = by_sign[weight < 0 ? 1 : 0];
      side.rows.push_back(sample_.rows[at]);
      side.shares.push_back(std::abs(weight));
    }
    const std::size_t width = problem_.width();
    for (const std::size_t side : {0, 1}) {
      if (by_sign[side].rows.empty()) continue;
      Matrix gram = problem_.features().gram(by_sign[side].rows, by_sign[side].shares,
                                             problem_.centre(), problem_.workers());
      scale(problem_.unit(), gram.row(width - 1), gram.row(width - 1));
      const double sign = side == 0 ? 1 : -1;
      for (std::size_t i = 0; i < width; ++i) {
        add_scaled(sign, gram.row(i).first(i + 1), hessian_.row(k * width + i).subspan(l * width));
        for (std::size_t j = 0; j < i && k != l; ++j) {
          hessian_(k * width + j, l * width + i) += sign * gram(i, j);
        }
      }
    }
  }

  /// sum += weight * the gradient of the row's loss, not yet centred
  void add_gradient(std::size_t i, double weight, Span sum) const {
    for (std::size_t k = 0; k < problem_.outputs(); ++k) {
      const double pull = weight * slope(k, i);
      if (pull != 0) problem_.add_pull(i, k, pull, sum);
    }
  }

  void centre(Span sum) const {
    for (std::size_t k = 0; k < problem_.outputs(); ++k) problem_.centre_sum(problem_.part(sum, k));
  }

  /// The regression is over the sampled rows, which keeps the Hessian positive, and the rows with
  /// no slope, which are never sampled but do take up weight.
  void sum_rows(ConstSpan bends) {
    const auto& [rows, shares] = sample_;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      excesses_.include(excess(rows[at]), shares[at] * stiffness(problem_, risk_, rows[at]));
    }
    if (excesses_.mass == 0) return;
    const ConstSpan rates = risk_.reweighting().rates();
    for (std::size_t i = 0; i < bends.size(); ++i) {
      // No bend but some rate, as one comparison: either half alone cannot be predicted.
      if (bends[i] < std::min(rates[i], 1e-300)) {
        excesses_.include(excess(i),
                          stiffness(problem_, risk_, i) / static_cast<double>(bends.size()));
      }
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
      problem_.features().prefetch(rows[std::min(at + 4, rows.size() - 1)]);
      const double weight = shares[at] * stiffness(problem_, risk_, rows[at]);
      add_gradient(rows[at], weight, sums_[0]);
      if (regressors() == 2)
        add_gradient(rows[at], weight * (excess(rows[at]) - excesses_.mean), sums_[1]);
    }
    for (Vector& sum : sums_) centre(sum);
  }

  void add_groups() {
    constexpr std::size_t kBatch = 1024;
    const Units& units = problem_.units();
    RowSample moving;
    for (std::size_t group = 0; group < units.count(); ++group) {
      const double weight = stiffness(problem_, risk_, group) / static_cast<double>(units.count());
      if (weight <= 0) continue;
      moving.rows.push_back(group);
      moving.shares.push_back(weight);
      excesses_.include(excess(group), weight);
    }
    for (std::size_t first = 0; first < moving.rows.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, moving.rows.size() - first);
      add_groups(Rows(moving.rows).subspan(first, count),
                 ConstSpan(moving.shares).subspan(first, count));
    }
  }

  void add_groups(Rows groups, ConstSpan weights) {
    const Units& units = problem_.units();
    const double share = static_cast<double>(units.count()) / static_cast<double>(units.rows());
    Matrix gradients(groups.size(), problem_.size());
    for (std::size_t at = 0; at < groups.size(); ++at) {
      problem_.workers().watch->throw_if_stopped();
      const Rows members = units.members(groups[at]);
      const Span gradient = gradients.row(at);
      for (std::size_t m = 0; m < members.size(); ++m) {
        problem_.features().prefetch(members[std::min(m + 4, members.size() - 1)]);
        add_gradient(members[m], units.row_mass(members[m]), gradient);
      }
      problem_.count_rows(members.size());
      centre(gradient);
      scale(share / units.mass(groups[at]), gradient, gradient);
      add_scaled(weights[at], gradient, sums_[0]);
      add_scaled(weights[at] * (excess(groups[at]) - excesses_.mean), gradient, sums_[1]);
    }
    std::vector<std::size_t> all(groups.size());
    std::iota(all.begin(), all.end(), 0);
    const Matrix gram = dense_features(std::move(gradients))
                            ->gram(all, weights, Vector(problem_.size()), problem_.workers());
    for (std::size_t j = 0; j < problem_.size(); ++j)
      add_scaled(1, gram.row(j).first(j + 1), hessian_.row(j));
  }

  const Problem& problem_;
  const SmoothedRisk& risk_;
  const RowSample& sample_;
  Matrix hessian_;
  Spread excesses_;
  /// Of the units' gradients, times their stiffness and each regressor.
  std::array<Vector, 2> sums_;
};

}  // namespace

void row_bends(const Problem& problem, const SmoothedRisk& risk, Span out) {
  multiply(risk.row_weights(), risk.curvatures(), out);
  if (problem.units().grouped() || problem.ambiguity().is_mean()) return;
  const ConstSpan rates = risk.reweighting().rates();
  const ConstSpan masses = problem.units().masses();
  const double per_width = 1 / risk.reweighting().width();
  for (std::size_t k = 0; k < problem.outputs(); ++k) {
    const ConstSpan slopes = risk.slopes().subspan(k * out.size(), out.size());
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] += (masses.empty() ? 1 : masses[i]) * rates[i] * per_width * slopes[i] * slopes[i];
    }
  }
}

Matrix risk_hessian(const Problem& problem, const SmoothedRisk& risk, const RowSample& sample,
                    ConstSpan bends, Span noise) {
  return HessianBuilder(problem, risk, sample).build(bends, noise);
}

}  // namespace rotund::robust
