#include "tuning/tuners/hybrid/surface.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/descent.hpp"

namespace rotund::hybrid {
namespace {

constexpr double kLevel = 4;      // the variance of the constant term
constexpr double kJitter = 1e-8;  // keeps close points apart
constexpr double kDriftRate = 5;  // drift changes within a fifth of the time so far
constexpr double kMatch = 0.25;   // a choice counts as half the range of a number
constexpr std::size_t kAnticipated = 64;
constexpr int kFitSteps = 7;  // each fit goes on from the last
// The priors of the parts' log weights.
constexpr std::array kUsual{-0.5, -1.0, -1.0, -2.0, -1.0, -4.0, -3.0};
constexpr std::array kSpread{2.0, 3.0, 3.0, 3.0, 3.0, 2.5, 4.0};

double matern(double distance, double decay) {
  return (1 + distance + distance * distance / 3) * decay;
}

}  // namespace

Vector Surface::usual_shape(const Space& space) {
  Vector shape(space.size(), std::log(0.35 * std::sqrt(static_cast<double>(space.size()))));
  shape.insert(shape.end(), kUsual.begin(), kUsual.end());
  return shape;
}

double Surface::fit(const View& view, const Sample& sample, Vector& shape) {
  Vector usual = usual_shape(*view.space);
  Vector spread(view.space->size(), 1.0), low(shape.size()), high(shape.size());
  spread.insert(spread.end(), kSpread.begin(), kSpread.end());
  if (view.noisy) {  // results that noise can explain should not bend the lengths
    std::fill(spread.begin(), spread.end() - kParts, 0.7);
    usual.back() = -1.5;
    spread.back() = 2;
  }
  combine(1, usual, -3.5, spread, low);
  combine(1, usual, 3, spread, high);
  low.back() = -17;
  for (std::size_t k = 0; k < shape.size(); ++k) shape[k] = std::clamp(shape[k], low[k], high[k]);
  const auto cost = [&](ConstSpan at, Span slope) {
    std::ranges::fill(slope, 0.0);
    double total = Surface(view, sample, Vector(at.begin(), at.end())).misfit(slope);
    for (std::size_t k = 0; k < at.size(); ++k) {
      const double off = (at[k] - usual[k]) / spread[k];
      total += off * off / 2;
      slope[k] += off / spread[k];
    }
    return total;
  };
  return descend(cost, shape, low, high, kFitSteps);
}

Surface::Surface(const View& view, Sample sample, const Vector& shape)
    : space_(view.space),
      origin_(view.origin.begin(), view.origin.end()),
      unit_(view.unit),
      sample_(std::move(sample)),
      columns_(origin_.size()) {
  for (std::size_t i = 0; i < origin_.size(); ++i) scales_.push_back(std::exp(-shape[i]));
  for (std::size_t part = 0; part < kParts; ++part)
    weights_[part] = std::exp(shape[origin_.size() + part]);
  if (view.steady) weights_[kDrift] = 0;
  for (const ConstSpan point : sample_.points) append(features(point));
  factorise();
  coefficients_ = sample_.means;
  solve_lower(factor_, coefficients_);
  solve_lower_transposed(factor_, coefficients_);
}

Vector Surface::features(ConstSpan point) const {
  Vector scaled(point.begin(), point.end());
  for (std::size_t i = 0; i < scaled.size(); ++i) {
    if (!is_category(i)) scaled[i] = (point[i] - origin_[i]) * scales_[i] / unit_;
  }
  return scaled;
}

void Surface::append(ConstSpan features) {
  double norm = 0;
  for (std::size_t i = 0; i < features.size(); ++i) {
    columns_[i].push_back(features[i]);
    if (!is_category(i)) norm += features[i] * features[i];
  }
  norms_.push_back(norm);
}

void Surface::sum(ConstSpan features, std::size_t count) const {
  auto& [dots, squares, distances, decays, norm] = sums_;
  dots.assign(count, 0);
  squares.assign(count, 0);
  distances.resize(count);
  decays.resize(count);
  norm = 0;
  double matches = 0;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const double own = features[i], match = kMatch * scales_[i] * scales_[i];
    const double* others = columns_[i].data();
    if (is_category(i)) {
      matches += match;
      for (std::size_t k = 0; k < count; ++k) dots[k] += others[k] == own ? match : 0;
      continue;
    }
    norm += own * own;
    for (std::size_t k = 0; k < count; ++k) {
      const double product = own * others[k];
      dots[k] += product;
      squares[k] += product * product;
    }
  }
  for (std::size_t k = 0; k < count; ++k)
    distances[k] = std::sqrt(5 * std::max(norm + norms_[k] + 2 * (matches - dots[k]), 0.0));
  exponentiate(-1, distances, 0, decays);
}

double Surface::kernel(double dot, double squares, double bowl, double distance,
                       double decay) const {
  return weights_[kRough] * matern(distance, decay) +
         (weights_[kLinear] + weights_[kCross] * dot) * dot + weights_[kSquares] * squares +
         weights_[kBowl] * bowl + kLevel;
}

double Surface::kernel(ConstSpan a, ConstSpan b) const {
  double dot = 0, squares = 0, norm_a = 0, norm_b = 0, apart = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (is_category(i)) {
      const double match = kMatch * scales_[i] * scales_[i];
      a[i] == b[i] ? dot += match : apart += 2 * match;
      continue;
    }
    dot += a[i] * b[i];
    squares += a[i] * a[i] * b[i] * b[i];
    norm_a += a[i] * a[i];
    norm_b += b[i] * b[i];
    apart += (a[i] - b[i]) * (a[i] - b[i]);
  }
  const double distance = std::sqrt(5 * apart);
  return kernel(dot, squares, norm_a * norm_b, distance, std::exp(-distance));
}

void Surface::covariances(ConstSpan features, Span out) const {
  sum(features, out.size());
  for (std::size_t k = 0; k < out.size(); ++k)
    out[k] = kernel(sums_.dots[k], sums_.squares[k], sums_.norm * norms_[k], sums_.distances[k],
                    sums_.decays[k]);
}

void Surface::factorise() {
  const std::size_t count = sample_.points.size();
  factor_ = Matrix(count, count + kAnticipated);
  Vector drift(count);
  for (std::size_t row = 0; row < count; ++row) {
    const Span entries = factor_.row(row).first(row + 1), known = entries.first(row),
               lags = Span(drift).first(row + 1);
    covariances(features(sample_.points[row]), entries);
    for (std::size_t k = 0; k <= row; ++k)
      lags[k] = std::abs(sample_.times[row] - sample_.times[k]);
    exponentiate(-kDriftRate, lags, 0, lags);
    add_scaled(weights_[kDrift], lags, entries);
    solve_lower(factor_, known);
    const double noise = weights_[kNoise] / sample_.counts[row] + kJitter;
    // Rounding can take a pivot below the noise, which in truth bounds it.
    entries[row] =
        std::sqrt(std::max(entries[row] - dot(known, known), 1e-13 * entries[row]) + noise);
  }
}

double Surface::misfit(Span slope) const {
  const std::size_t count = sample_.points.size();
  const double repeats = std::accumulate(sample_.counts.begin(), sample_.counts.end(), 0.0) -
                         static_cast<double>(count);
  double total = (dot(sample_.means, coefficients_) + sample_.scatter / weights_[kNoise] +
                  repeats * std::log(weights_[kNoise])) /
                 2;
  slope[origin_.size() + kNoise] = (repeats - sample_.scatter / weights_[kNoise]) / 2;
  // Row k is the inverse factor's column k, from its diagonal on.
  Matrix inverse(count, count);
  for (std::size_t k = 0; k < count; ++k) {
    const Span column = inverse.row(k);
    column[k] = 1 / factor_(k, k);
    for (std::size_t i = k + 1; i < count; ++i)
      column[i] = -dot(column.subspan(k, i - k), factor_.row(i).subspan(k, i - k)) / factor_(i, i);
    total += std::log(factor_(k, k));
  }
  Vector weights(count);
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t k = 0; k <= row; ++k)
      weights[k] = dot(inverse.row(row).subspan(row), inverse.row(k).subspan(row)) -
                   coefficients_[row] * coefficients_[k];
    weights[row] /= 2;
    add_slopes(row, Span(weights).first(row + 1), slope);
  }
  return total;
}

/// `weights` are the misfit's derivatives by the covariances of one point with those up to it.
void Surface::add_slopes(std::size_t row, Span weights, Span slope) const {
  const std::size_t count = weights.size();
  const Vector own = features(sample_.points[row]);
  sum(own, count);
  Vector by_distance(count), by_dot(count);
  for (std::size_t k = 0; k < count; ++k)
    by_dot[k] = std::abs(sample_.times[row] - sample_.times[k]);
  exponentiate(-kDriftRate, by_dot, 0, by_dot);
  std::array<double, kParts> parts{};
  parts[kDrift] = dot(weights, by_dot);
  parts[kNoise] = weights[row] / sample_.counts[row];
  parts[kLinear] = dot(weights, sums_.dots);
  parts[kSquares] = dot(weights, sums_.squares);
  const double weighted_norms = dot(weights, ConstSpan(norms_).first(count));
  parts[kBowl] = sums_.norm * weighted_norms;
  for (std::size_t k = 0; k < count; ++k) {
    parts[kRough] += weights[k] * matern(sums_.distances[k], sums_.decays[k]);
    parts[kCross] += weights[k] * sums_.dots[k] * sums_.dots[k];
    by_distance[k] =
        -weights[k] * weights_[kRough] * 5 / 6 * (1 + sums_.distances[k]) * sums_.decays[k];
    by_dot[k] = weights[k] * (weights_[kLinear] + 2 * weights_[kCross] * sums_.dots[k]) -
                2 * by_distance[k];
  }
  for (std::size_t part = 0; part < kParts; ++part)
    slope[own.size() + part] += weights_[part] * parts[part];
  const double all_distances = std::accumulate(by_distance.begin(), by_distance.end(), 0.0);
  Vector work(count);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const ConstSpan others = ConstSpan(columns_[i]).first(count);
    if (is_category(i)) {
      for (std::size_t k = 0; k < count; ++k) work[k] = others[k] == own[i] ? 1 : 0;
      slope[i] -= 2 * kMatch * scales_[i] * scales_[i] * (dot(work, by_dot) + 2 * all_distances);
      continue;
    }
    multiply(others, others, work);
    const double square = own[i] * own[i];
    slope[i] -=
        2 * (own[i] * dot(others, by_dot) +
             square * (all_distances + weights_[kBowl] * weighted_norms) + dot(work, by_distance) +
             dot(work, weights) * (2 * weights_[kSquares] * square + weights_[kBowl] * sums_.norm));
  }
}

double Surface::mean(ConstSpan point) const {
  row_.resize(coefficients_.size());
  covariances(features(point), row_);
  return dot(row_, coefficients_);
}

void Surface::set_base(ConstSpan point) {
  base_ = features(point);
  base_whitened_.resize(norms_.size());
  covariances(base_, base_whitened_);
  solve_lower(factor_, base_whitened_);
}

Surface::Forecast Surface::forecast(ConstSpan point) const {
  const Vector own = features(point);
  row_.resize(norms_.size());
  covariances(own, row_);
  const double mean = dot(coefficients_, ConstSpan(row_).first(coefficients_.size()));
  solve_lower(factor_, row_);
  add_scaled(-1, base_whitened_, row_);
  const double variance =
      kernel(own, own) + kernel(base_, base_) - 2 * kernel(own, base_) - dot(row_, row_);
  return {mean, std::sqrt(std::max(variance, 0.0))};
}

double Surface::deviation(ConstSpan point) const {
  const Vector own = features(point);
  row_.resize(norms_.size());
  covariances(own, row_);
  solve_lower(factor_, row_);
  return std::sqrt(std::max(kernel(own, own) - dot(row_, row_), 0.0));
}

void Surface::anticipate(ConstSpan point) {
  if (factor_.rows == factor_.columns) return;
  const Vector own = features(point);
  const std::size_t count = factor_.rows++;
  factor_.values.resize(factor_.rows * factor_.columns);
  const Span known = factor_.row(count).first(count);
  covariances(own, known);
  solve_lower(factor_, known);
  const double prior = kernel(own, own);
  factor_(count, count) =
      std::sqrt(std::max(prior - dot(known, known), 1e-13 * prior) + weights_[kNoise] + kJitter);
  append(own);
}

double Surface::noise_variance() const { return weights_[kNoise]; }

}  // namespace rotund::hybrid
