#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "numeric/decompositions.hpp"
#include "sets/action.hpp"

// Algorithm 1 as printed, on the primal point. It shares no shortcut with the library.
namespace rotund::testing {

/// Returns a norm and writes its gradient, at a point that is not 0.
using Norm = std::function<double(ConstSpan, Span)>;

inline Norm plain_lp_norm(double p, double factor = 1) {
  return [=](ConstSpan x, Span gradient) {
    double sum = 0;
    for (const double value : x) sum += std::pow(std::abs(value), p);
    const double norm = std::pow(sum, 1 / p);
    for (std::size_t i = 0; i < x.size(); ++i)
      gradient[i] = factor * std::copysign(std::pow(std::abs(x[i]) / norm, p - 1), x[i]);
    return factor * norm;
  };
}

inline Norm quadratic_norm(const Matrix& matrix) {
  return [=](ConstSpan x, Span gradient) {
    matrix.apply(x, gradient);
    const double norm = std::sqrt(dot(x, gradient));
    scale(1 / norm, gradient, gradient);
    return norm;
  };
}

inline Norm schatten_norm(std::size_t rows, double p) {
  return [=](ConstSpan x, Span gradient) {
    SingularSystem system = singular_system(x, rows);
    std::ranges::replace_if(
        system.values, [top = system.values[0]](double v) { return v < 1e-14 * top; }, 0.0);
    Vector slopes(system.values.size());
    const double norm = plain_lp_norm(p)(system.values, slopes);
    system.with_values(slopes, gradient);
    return norm;
  };
}

class LiteralBmd {
 public:
  LiteralBmd(std::size_t n, Norm gauge, Norm support, double eta, double gamma)
      : gauge_(std::move(gauge)),
        support_(std::move(support)),
        eta_(eta),
        gamma_(gamma),
        x_(n),
        gradient_(n) {}

  double exploit_chance() { return max_abs(x_) == 0 ? 0 : gauge_(x_, gradient_); }
  Action exploit_action() { return {x_, 1 / exploit_chance()}; }

  void explored(ConstSpan action, double loss) {
    const double size = exploit_chance();
    const double estimate =
        static_cast<double>(x_.size()) / dot(action, action) * loss / (1 - size);
    Vector dual(x_.size());
    combine(size / (1 - size), gradient_, -eta_ * estimate, action, dual);
    const double height = support_(dual, gradient_);
    scale(std::min(height / (1 + height), 1 - gamma_), gradient_, x_);
  }

 private:
  Norm gauge_, support_;
  double eta_, gamma_;
  Vector x_, gradient_;
};

}  // namespace rotund::testing
