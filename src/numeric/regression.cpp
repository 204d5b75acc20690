#include "numeric/regression.hpp"

#include <algorithm>
#include <cmath>

namespace rotund {
namespace {

/// Of a term's own variation, so that terms which always moved together get huge errors.
constexpr double kRidge = 1e-9;

/// Paulson's approximation.
double deviate_of(double ratio, double terms, double freedom) {
  const double a = 2 / (9 * terms), b = 2 / (9 * freedom), root = std::cbrt(std::min(ratio, 1e30));
  return ((1 - b) * root - (1 - a)) / std::sqrt(a + b * root * root);
}

}  // namespace

Regression::Regression(std::size_t terms, std::size_t outputs)
    : terms_(terms),
      means_(terms + outputs),
      products_(means_.size() * (means_.size() + 1) / 2),
      step_(means_.size()) {}

void Regression::add(ConstSpan row, double precision, double kept) {
  const double before = kept * weight_;
  weight_ = before + precision;
  rows_ = kept * rows_ + 1;
  squares_ = kept * kept * squares_ + 1;
  combine(1, row, -1, means_, step_);
  add_scaled(precision / weight_, step_, means_);
  const double share = precision * (before / weight_);
  double* product = products_.data();
  for (std::size_t i = 0; i < step_.size(); product += ++i) {
    const double own = share * step_[i];
    for (std::size_t k = 0; k <= i; ++k) product[k] = kept * product[k] + own * step_[k];
  }
}

Regression::Fit::Fit(const Regression& sums, double least_noise)
    : weight_(sums.weight_),
      rows_(sums.rows_),
      count_(sums.count()),
      least_noise_(least_noise),
      factor_(sums.means_.size(), sums.terms_) {
  const double* products = sums.products_.data();
  for (std::size_t i = 0; i < factor_.rows; products += ++i) {
    const Span known = factor_.row(i).first(std::min(i, factor_.columns));
    std::copy_n(products, known.size(), known.begin());
    solve_lower(factor_, known);
    if (i >= factor_.columns) {
      totals_.push_back(products[i]);
    } else {
      factor_(i, i) = std::sqrt(std::max(products[i] - dot(known, known), 0.0) +
                                kRidge * products[i] + 1e-24 * weight_ + 1e-300);
    }
  }
}

double Regression::Fit::noise(std::size_t output, std::size_t used) const {
  return std::sqrt(variance(output, used) * count_ / rows_);
}

/// Of the output along any one whitened term.
double Regression::Fit::variance(std::size_t output, std::size_t used) const {
  const ConstSpan explained = whitened(output).first(used);
  const double left = std::max(totals_[output] - dot(explained, explained), 1e-8 * totals_[output]);
  const double least = output == 0 ? least_noise_ * least_noise_ * rows_ / count_ : 0;
  return std::max(left / (count_ - static_cast<double>(used) - 1), least);
}

Regression::Estimate Regression::Fit::change(std::size_t output, ConstSpan step) const {
  Vector own(step.begin(), step.end());
  solve_lower(factor_, own);
  return {dot(own, whitened(output).first(own.size())),
          std::sqrt(variance(output, own.size())) * euclidean_norm(own)};
}

Vector Regression::Fit::coefficients(std::size_t output, std::size_t used) const {
  const ConstSpan own = whitened(output).first(used);
  Vector all(own.begin(), own.end());
  solve_lower_transposed(factor_, all);
  return all;
}

Vector Regression::Fit::gauge(ConstSpan step) const {
  Vector all(step.begin(), step.end());
  solve_lower(factor_, all);
  const double square = dot(all, all);
  solve_lower_transposed(factor_, all);
  scale(square > 0 ? 1 / square : 0, all, all);
  return all;
}

double Regression::Fit::spread(ConstSpan coefficients) const {
  Vector sum(coefficients.size());
  for (std::size_t i = 0; i < sum.size(); ++i)
    add_scaled(coefficients[i], factor_.row(i).first(i + 1), Span(sum).first(i + 1));
  return euclidean_norm(sum) / std::sqrt(weight_);
}

double Regression::Fit::ratio(std::size_t output, std::size_t first, std::size_t used) const {
  const ConstSpan own = whitened(output).subspan(first, used - first);
  const double explained = dot(own, own);
  return explained > 0 ? explained / static_cast<double>(own.size()) / variance(output, used) : 0;
}

double Regression::Fit::evidence(std::size_t output, std::size_t first, std::size_t used) const {
  if (first == used || !stands(used)) return 0;
  return deviate_of(ratio(output, first, used), static_cast<double>(used - first),
                    count_ - static_cast<double>(used) - 1);
}

// The output's share in the span of those terms' dual directions, which the others cannot reach.
double Regression::Fit::evidence(std::size_t output, std::span<const std::size_t> group) const {
  const std::size_t used = factor_.columns;
  std::vector<Vector> basis;
  double explained = 0;
  for (const std::size_t term : group) {
    Vector direction(used);
    direction[term] = 1;
    solve_lower(factor_, direction);
    for (const Vector& earlier : basis) add_scaled(-dot(earlier, direction), earlier, direction);
    scale(1 / euclidean_norm(direction), direction, direction);
    explained += std::pow(dot(direction, whitened(output)), 2);
    basis.push_back(std::move(direction));
  }
  if (!(explained > 0) || !stands(used)) return 0;
  const auto terms = static_cast<double>(group.size());
  return deviate_of(explained / terms / variance(output, used), terms,
                    count_ - static_cast<double>(used) - 1);
}

}  // namespace rotund
