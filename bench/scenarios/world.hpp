#pragma once

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"
#include "sets/lp_norm.hpp"

namespace rotund::scenarios {

inline double square(double x) { return x * x; }

/// One seed's hidden directions and curvatures, and its noise.
struct World {
  World(std::size_t dimension, double p, std::uint64_t seed)
      : n(dimension), random(seed, 0, Purpose::kLosses) {
    u = unit_vector({});
    v = n > 1 ? unit_vector({&u, 1}) : u;
    for (std::size_t i = 0; i < n; ++i) {
      curvature.push_back(0.5 * std::pow(4, random.uniform()));
      spectrum.push_back(
          3 * std::pow(30, -static_cast<double>(i) / std::max(1.0, static_cast<double>(n) - 1)));
    }
    u_norm = lp_norm(u, p);
    u_support = lp_norm(u, conjugate(p));
    Vector best = u;
    for (int iteration = 0; iteration < 500; ++iteration) {
      for (std::size_t i = 0; i < n; ++i) best[i] -= 0.4 * curvature[i] * (best[i] - 2 * u[i]);
      lp_project(best, 2);
    }
    outside_floor = bowl(best, 2);
  }

  bool chance(double probability) { return random.uniform() < probability; }

  double normal() { return random.normal(); }

  Vector unit_vector(std::span<const Vector> orthogonal_to) {
    Vector x(n);
    random.fill_normal(x);
    for (const Vector& other : orthogonal_to) combine(1, x, -dot(x, other), other, x);
    scale(1 / std::sqrt(dot(x, x)), x, x);
    return x;
  }

  // A quadratic whose lowest point is along_u * u + along_v * v.
  double bowl(ConstSpan a, double along_u, double along_v = 0) const {
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      sum += curvature[i] * square(a[i] - along_u * u[i] - along_v * v[i]);
    }
    return sum / 2;
  }

  // The squared distance to u / 2.
  double miss(ConstSpan a) const { return dot(a, a) - dot(a, u) + 0.25; }

  double valley(ConstSpan a) {
    while (rotation.size() < n) rotation.push_back(unit_vector(rotation));
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      sum += spectrum[i] * square(dot(rotation[i], a) - dot(rotation[i], u) / 2);
    }
    return sum / 2;
  }

  double jitter(ConstSpan a) {
    constexpr std::size_t kPoolSize = 256;
    while (pool.size() < kPoolSize) pool.push_back(unit_vector({}));
    const double sign = chance(0.5) ? 1 : -1;
    return sign * dot(pool[random.below(kPoolSize)], a);
  }

  std::size_t n;
  Random random;
  Vector u, v, curvature, spectrum;
  std::vector<Vector> rotation, pool;  // made on first use, because they are large
  double u_norm, u_support;            // the gauge and the support function of the set at u
  double outside_floor;                // the least of bowl(a, 2) on the Euclidean ball
  struct {
    double sign = 1, sign_sum = 0, position = 0;
  } adversary;
};

}  // namespace rotund::scenarios
