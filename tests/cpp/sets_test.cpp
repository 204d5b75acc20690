#include <algorithm>
#include <cmath>

#include "sets/affine.hpp"
#include "sets/lp_norm.hpp"
#include "sets/set_kinds.hpp"
#include "support.hpp"

namespace rotund::testing {
namespace {

class CurvedSet : public ::testing::TestWithParam<std::string> {
 protected:
  Vector draw(double size) {
    Vector x = normals(n, random);
    if (random.below(3) == 0) Action::on_axis(random.below(n), random.sign()).write(x);
    scale(size / h(x), x, x);
    return x;
  }
  double any_size() { return std::pow(10, 6 * random.uniform() - 3); }
  double h(ConstSpan d) const { return set->support(d, {}); }
  Vector best(ConstSpan d) const {
    Vector x(n);
    set->support(d, x);
    return x;
  }
  double gauge(ConstSpan x) const { return *set->gauge(x); }
  double conjugate_barrier(ConstSpan d) const { return h(d) - std::log1p(h(d)); }
  double barrier(ConstSpan x) const { return -std::log1p(-gauge(x)) - gauge(x); }
  Vector sum(ConstSpan a, double weight, ConstSpan b) const {
    Vector out(n);
    combine(1, a, weight, b, out);
    return out;
  }

  GeometryPtr set = geometry(GetParam());
  std::size_t n = set->dimension();
  SetConstants constants = set->constants();
  Random random{7};
};
INSTANTIATE_TEST_SUITE_P(All, CurvedSet, ::testing::ValuesIn(curved_sets()));

TEST_P(CurvedSet, PassesTheChecker) { EXPECT_EQ(check_set(*set), std::vector<std::string>()); }

TEST_P(CurvedSet, HasTightRadii) {
  double widest = 0;
  double steepest = 0;
  Vector axis(n);
  for (std::size_t i = 0; i < n; ++i) {
    Action::on_axis(i, 1).write(axis);
    widest = std::max(widest, h(axis));
    steepest = std::max(steepest, gauge(axis));
  }
  EXPECT_NEAR(*constants.outer_radius / widest, 1, 1e-10);
  EXPECT_NEAR(*constants.probe_radius * steepest, 1, 1e-10);
}

TEST_P(CurvedSet, ObeysLemma36) {
  for (int trial = 0; trial < 30; ++trial) {
    Vector v = normals(n, random);
    scale((0.1 + 5 * random.uniform()) / h(v), v, v);
    const double s = h(v);
    Vector x = best(v);
    scale(s / (1 + s), x, x);
    EXPECT_NEAR(gauge(x), s / (1 + s), 1e-10);
    EXPECT_NEAR(barrier(x) + conjugate_barrier(v), dot(x, v), 1e-9);
    // The gradients, along a direction that keeps clear of the corners of near-polytopes.
    constexpr double kStep = 1e-6;
    const Vector z = draw(1);
    EXPECT_NEAR(
        (conjugate_barrier(sum(v, kStep, z)) - conjugate_barrier(sum(v, -kStep, z))) / (2 * kStep),
        dot(x, z), 1e-5);
    if (!constants.smooth || *constants.alpha < 0.1) continue;
    const Vector y = best(z);
    EXPECT_NEAR((barrier(sum(x, kStep, y)) - barrier(sum(x, -kStep, y))) / (2 * kStep), dot(v, y),
                0.03 * (1 + s));
  }
}

TEST_P(CurvedSet, ObeysTheDivergenceLemmas) {
  const double alpha = *constants.alpha;
  const double q = constants.q;
  const double b = q / (q - 1);
  for (int trial = 0; trial < 400; ++trial) {
    const Vector v = draw(any_size());
    const Vector z = draw(any_size());
    const Vector u = sum(v, 1, z);
    const Vector top = best(v);
    const double s = h(v);
    const double w = 1 / (1 + s);
    const double slack = 1e-9 * (s + h(z));
    const double theta = w * (h(u) - s);
    const double dh = h(u) - dot(top, u);
    const double df = conjugate_barrier(u) - conjugate_barrier(v) - (1 - w) * dot(top, z);
    const double d2 = h(u) * h(u) / 2 - s * s / 2 - s * dot(top, z);
    const Vector gap = sum(top, -1, best(z));
    EXPECT_LE(std::abs(theta), w * h(z) + slack) << "3.7";
    EXPECT_GE(dot(v, gap) + slack, alpha / q * s * std::pow(gauge(gap), q)) << "A.1";
    EXPECT_LE(dh, std::pow(h(z), b) / (b * std::pow(alpha * s, b - 1)) + slack) << "A.1, dual";
    EXPECT_NEAR(df, theta - std::log1p(theta) + (1 - w) * dh, slack) << "the identity";
    if (q == 2) {
      EXPECT_LE(df, (1 + 1 / alpha) * w * h(z) * h(z) / 2 + slack) << "3.8";
    }
    EXPECT_LE(df, (std::exp2(1 - b) + std::pow(alpha, 1 - b) / b) * std::pow(w, b - 1) *
                          std::pow(h(z), b) +
                      slack)
        << "3.9";
    EXPECT_LE(d2, (0.5 + std::pow(alpha, 1 - b) / b) * std::pow(std::max(h(u), s), 2 - b) *
                          std::pow(h(z), b) +
                      slack * (s + h(z)))
        << "2.7";
  }
}

TEST_P(CurvedSet, DualStateTracksTheOracle) {
  const auto dual = set->dual_state();
  Vector theta(n);
  Vector expected_sum(n);
  Vector action(n);
  for (int step = 0; step < 1500; ++step) {
    const std::size_t axis = random.below(n);
    const double amount = random.normal() * (step % 100 == 50 ? 30 : 0.1);
    theta[axis] += amount;
    dual->add(axis, amount);
    if (step % 17 == 0) {
      scale(0.7, theta, theta);
      dual->shrink(0.7);
    }
    ASSERT_NEAR(dual->support() / h(theta), 1, 1e-9) << step;
    dual->maximiser().write(action);
    ASSERT_NEAR(gauge(action), 1, 1e-11) << step;
    ASSERT_NEAR(dot(action, theta) / h(theta), 1, 1e-9) << step;
    dual->tally_maximiser(3);
    dual->tally_axis(axis, 0.5);
    add_scaled(3, action, expected_sum);
    expected_sum[axis] += 0.5;
  }
  dual->take_tally(action);
  EXPECT_LT(distance(action, expected_sum), 1e-7);
}

TEST(LpDual, SurvivesCancellation) {
  for (const char* spec : {"lp:n=3,p=1.01", "lp:n=3,p=1.1", "lp:n=3,p=2", "lp:n=3,p=100"}) {
    const GeometryPtr set = geometry(spec);
    const auto dual = set->dual_state();
    dual->add(0, 1.2);
    dual->add(1, 2000);
    EXPECT_NEAR(dual->support(), set->support(Vector{1.2, 2000, 0}, {}), 1e-9);
    dual->add(1, -2000);
    EXPECT_NEAR(dual->support(), 1.2, 1e-9) << spec;
  }
}

TEST(Projection, LeavesNoNearerPoint) {
  Random random(1);
  for (const char* spec :
       {"lp:n=5,p=1", "lp:n=5,p=1.1", "lp:n=5,p=2,radius=2", "lp:n=5,p=7", "lp:n=5,p=inf",
        "schatten:rows=2,cols=3,p=1.5", "schatten:rows=3,cols=2,p=1", "group:groups=2,size=3,p=1.5",
        "elastic-net:n=5"}) {
    const GeometryPtr set = geometry(spec);
    for (int trial = 0; trial < 50; ++trial) {
      Vector outside = normals(set->dimension(), random);
      scale(trial % 2 == 0 ? 0.3 : 10, outside, outside);
      Vector nearest = outside;
      set->project(nearest);
      EXPECT_TRUE(feasible(*set, nearest)) << spec;
      add_scaled(-1, nearest, outside);  // must now be normal to the set
      EXPECT_NEAR(set->support(outside, {}), dot(outside, nearest), 1e-8) << spec;
    }
  }
}

TEST(OtherSets, PassTheChecksThatApply) {
  for (const char* spec :
       {"lp:n=4,p=1", "lp:n=4,p=inf", "simplex:n=4", "finite:actions=[[1,0],[0,2],[-1,-1]]",
        "schatten:rows=2,cols=3,p=1", "schatten:rows=2,cols=3,p=inf", "group:groups=2,size=2,p=1",
        "lp:n=2,p=3,stretch=[1,5]", "simplex:n=2,shift=1,stretch=2",
        "ellipsoid:n=2,ratio=9,rotate=1,shift=[4,5],stretch=[2,3]"}) {
    EXPECT_EQ(check_set(*make_set(spec)), std::vector<std::string>()) << spec;
  }
}

TEST(Sets, HaveTheClosedFormConstants) {
  EXPECT_DOUBLE_EQ(*geometry("lp:n=64,p=1.5")->constants().inner_radius, 0.5);
  EXPECT_DOUBLE_EQ(*geometry("lp:n=64,p=4")->constants().alpha, 0.25);
  EXPECT_DOUBLE_EQ(*geometry("schatten:rows=4,cols=4,p=4")->constants().inner_radius, 0.5);
  EXPECT_DOUBLE_EQ(geometry("group:groups=2,size=2,p=3,inner=1.25")->constants().q, 5);
  EXPECT_NEAR(*geometry("ellipsoid:matrix=[[2,1],[1,2]]")->constants().inner_radius,
              1 / std::sqrt(3), 1e-14);
  EXPECT_NEAR(geometry("lp:n=2,stretch=[2,1],shift=[1,1]")->support(Vector{1, 0}, {}), 3, 1e-14);
}

/// The unit disc, with one mistake.
class FaultyDisc final : public ActionSet {
 public:
  FaultyDisc(SetConstants claimed, double stretch, double lean)
      : ActionSet(2), claimed_(claimed), stretch_(stretch), lean_(lean) {}
  double support(ConstSpan direction, Span maximiser) const override {
    const double value = lp_support(direction, 2, maximiser);
    scale(stretch_, maximiser, maximiser);
    maximiser[0] += lean_;
    return value + lean_ * direction[0];
  }
  SetConstants constants() const override { return claimed_; }

 private:
  SetConstants claimed_;
  double stretch_, lean_;
};

TEST(Checker, FindsEachKindOfMistake) {
  const auto finds = [](const FaultyDisc& disc, const std::string& words) {
    return std::ranges::any_of(check_set(disc), [&](const std::string& fault) {
      return fault.find(words) != std::string::npos;
    });
  };
  EXPECT_TRUE(check_set(FaultyDisc({1, 2, 1, 1, 1}, 1, 0)).empty());
  EXPECT_TRUE(finds({{}, -1, 0}, "<d, V(d)>"));
  EXPECT_TRUE(finds({{}, 1, 0.1}, "H(-d)"));
  EXPECT_TRUE(finds({{.probe_radius = 1.05}, 1, 0}, "probe_radius"));
  EXPECT_TRUE(finds({{.alpha = 1.3}, 1, 0}, "uniformly convex"));
  EXPECT_TRUE(finds({{.inner_radius = 1.05}, 1, 0}, "inner_radius"));
  EXPECT_TRUE(finds({{.outer_radius = 0.95}, 1, 0}, "outer_radius"));
}

TEST(Sets, RefuseBadSpecs) {
  const auto refused = [](const char* spec, const char* words) {
    return refuses([=] { make_set(spec); }, words);
  };
  EXPECT_TRUE(refused("ball:n=2", "choose from lp"));
  EXPECT_TRUE(refused("lp:n=2,p=0.5", "p=0.5 must be at least 1"));
  EXPECT_TRUE(refused("lp:n=1e9", "10,000,000"));
  EXPECT_TRUE(refused("group:groups=1e7,size=1e7", "10,000,000"));
  EXPECT_TRUE(refused("ellipsoid:n=1e6,ratio=2,rotate=1", "4,000"));
  EXPECT_TRUE(refused("ellipsoid:matrix=[[1,2],[2,1]]", "positive definite"));
  EXPECT_TRUE(refused("ellipsoid:matrix=[[1,0.5],[0,1]]", "symmetric"));
  EXPECT_TRUE(refused("ellipsoid:matrix=[[1,0,0],[0,1,0]]", "square"));
  EXPECT_TRUE(refused("ellipsoid:matrix=[[1,0],[0]]", "row 2 has 1"));
  EXPECT_TRUE(refused("lp:n=3,stretch=[1,2]", "one for each coordinate"));
  EXPECT_TRUE(refused("schatten:n=7,rows=2,cols=3", "n=7"));
  EXPECT_TRUE(refuses([] { build_set("lp:n=3", 4); }, "the table has 4"));
}

}  // namespace
}  // namespace rotund::testing
