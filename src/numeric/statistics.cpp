#include "numeric/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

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

double student_tail(double t, double freedom) {
  if (std::isnan(t) || !(freedom > 0)) return 1;
  return 2 * boost::math::cdf(boost::math::students_t(freedom), -std::abs(t));
}

double student_critical(double chance, double freedom) {
  return -boost::math::quantile(boost::math::students_t(freedom), chance / 2);
}

}  // namespace rotund
