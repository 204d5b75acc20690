// The model's Gaussian process, against what any such process must do.
#include "tuning/tuners/hybrid/surface.hpp"

#include "support.hpp"

namespace rotund::testing {
namespace {
using hybrid::Surface;

class Bowl : public ::testing::Test {
 protected:
  Bowl() {
    for (int k = 0; k < 40; ++k) points.push_back(draw());
    for (const Vector& point : points) {
      sample.points.emplace_back(point);
      sample.means.push_back(truth(point));
      sample.counts.push_back(1);
      sample.times.push_back(random.uniform());
    }
  }

  Vector draw() {
    return {random.uniform(), random.uniform(), static_cast<double>(random.below(3))};
  }
  static double truth(const Vector& x) {
    return 6 * std::pow(x[0] - 0.3, 2) + 2 * x[0] * x[1] + (x[2] == 1 ? -1 : 0);
  }

  Space space{{{.name = "a", .min = 0, .max = 1},
               {.name = "b", .min = 0, .max = 1},
               {.name = "c", .choices = {"x", "y", "z"}}},
              {},
              nullptr};
  Random random{1};
  Vector origin{0.5, 0.5, 0}, shape = Surface::usual_shape(space);
  hybrid::View view{&space, origin, 0.8};
  std::vector<Vector> points;
  hybrid::Sample sample;
};

TEST_F(Bowl, TheMisfitsSlopeIsItsDerivative) {
  constexpr double kNudge = 1e-5;
  sample.counts[3] = 4;
  sample.scatter = 0.2;
  for (double& entry : shape) entry += 0.3 * random.normal();
  Vector slope(shape.size()), unused(shape.size());
  Surface(view, sample, shape).misfit(slope);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    Vector up = shape, down = shape;
    up[k] += kNudge;
    down[k] -= kNudge;
    const double rise =
        Surface(view, sample, up).misfit(unused) - Surface(view, sample, down).misfit(unused);
    EXPECT_NEAR(slope[k], rise / (2 * kNudge), 1e-4) << k;
  }
}

TEST_F(Bowl, IsLearntFromFewPoints) {
  for (int fits = 0; fits < 5; ++fits) Surface::fit(view, sample, shape);
  const Surface surface(view, sample, shape);
  for (int k = 0; k < 20; ++k) {
    const Vector point = draw();
    EXPECT_NEAR(surface.mean(point), truth(point), 0.02);
  }
}

TEST_F(Bowl, AnAwaitedPointKeepsItsMeanAndLosesItsDoubt) {
  Surface surface(view, sample, shape);
  const Vector far{2, 2, 1};
  surface.set_base(points[0]);
  const Surface::Forecast before = surface.forecast(far);
  EXPECT_NEAR(surface.forecast(points[0]).deviation, 0, 1e-6);
  surface.anticipate(far);
  surface.set_base(points[0]);
  EXPECT_DOUBLE_EQ(surface.forecast(far).mean, before.mean);
  EXPECT_LT(surface.forecast(far).deviation, before.deviation / 3);
}

}  // namespace
}  // namespace rotund::testing
