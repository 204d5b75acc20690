#include "numeric/statistics.hpp"

#include <algorithm>
#include <numbers>

#include "numeric/roots.hpp"

namespace rotund {

void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  const double step = other.mean - mean;
  const double share = other.count / (count + other.count);
  squares += other.squares + step * step * count * share;
  mean += step * share;
  count += other.count;
}

double quantile(ConstSpan sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

// The finite series for whole degrees of freedom. Rounding them down errs on the safe side, and
// beyond a thousand they no longer matter.
double student_tail(double t, double freedom) {
  const int whole = static_cast<int>(freedom >= 1 ? std::min(freedom, 1000.0) : 1);
  const double angle = std::atan(std::abs(t) / std::sqrt(whole));
  const double cosine = std::cos(angle);
  const bool odd = whole % 2 == 1;
  double term = odd ? cosine : 1;
  double sum = 0;
  for (int power = whole % 2; power <= whole - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  sum *= std::sin(angle);
  return std::max(0.0, 1 - (odd ? 2 / std::numbers::pi * (angle + sum) : sum));
}

double student_critical(double chance, double freedom) {
  return rising_root([&](double t) { return chance - student_tail(t, freedom); }, 0, 1e6);
}

}  // namespace rotund
