#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arguments.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "numeric/moving_eigensystem.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"
#include "support.hpp"

namespace rotund::testing {
namespace {

Vector seeded_normals(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  return testing::normals(size, random);
}

TEST(Kernels, AgreeWithPlainLoopsAtEveryLength) {
  for (std::size_t n = 1; n < 70; ++n) {
    const Vector x = seeded_normals(n, n);
    const Vector y = seeded_normals(n, 100 + n);
    EXPECT_NEAR(dot(x, y), std::inner_product(x.begin(), x.end(), y.begin(), 0.0), 1e-12);
    Vector out(n);
    Vector expected(n);
    const double unit = max_abs(x);
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) {
      expected[i] = std::copysign(std::pow(std::abs(x[i]) / unit, 1.7), x[i]);
      total += expected[i] * x[i] / unit;
    }
    EXPECT_NEAR(signed_powers(x, unit, 1.7, out), total, 1e-12);
    EXPECT_LT(distance(out, expected), 1e-14);
    combine(2, x, -3, y, out);
    for (std::size_t i = 0; i < n; ++i) expected[i] = 2 * x[i] - 3 * y[i];
    EXPECT_LT(distance(out, expected), 1e-14);
  }
}

TEST(Kernels, ProductAgreesWithATripleLoop) {
  for (const std::size_t m : {1, 3, 4, 9, 17}) {
    for (const std::size_t n : {1, 4, 5, 8, 19}) {
      const Matrix a(6, m, seeded_normals(6 * m, m));
      const Matrix b(6, n, seeded_normals(6 * n, 50 + n));
      Matrix product(m, n);
      Matrix expected(m, n);
      transposed_product(a, b, product);
      for (std::size_t k = 0; k < 6; ++k) expected.add_outer(1, a.row(k), b.row(k));
      EXPECT_LT(distance(product.values, expected.values), 1e-13);
    }
  }
}

TEST(Kernels, NormSurvivesExtremeSizes) {
  EXPECT_NEAR(euclidean_norm(Vector{3e200, 4e200}) / 5e200, 1, 1e-14);
  EXPECT_NEAR(euclidean_norm(Vector{3e-200, 4e-200}) / 5e-200, 1, 1e-14);
}

TEST(Decompositions, RebuildTheirMatrix) {
  const Matrix wide(3, 5, seeded_normals(15, 1));
  Matrix gram(5, 5);
  transposed_product(wide, wide, gram);
  const Eigensystem eigen = eigensystem(gram);
  EXPECT_LT(distance(eigen.with_values(eigen.values).values, gram.values), 1e-13);
  const SingularSystem singular = singular_system(wide.values, 3);
  Vector rebuilt(15);
  singular.with_values(singular.values, rebuilt);
  EXPECT_LT(distance(rebuilt, wide.values), 1e-13);
}

TEST(Decompositions, SingularValuesKeepSmallOnesAndFindZeros) {
  const SingularSystem basis = singular_system(seeded_normals(30, 2), 6);
  const Vector values{1e50, 1e48, 1e40, 1e39, 0};
  Vector matrix(30);
  basis.with_values(values, matrix);
  EXPECT_LT(distance(singular_system(matrix, 6).values, values), 1e35);
}

TEST(Decompositions, RankOneUpdatesTrackTheMatrix) {
  Random random(1);
  for (const std::size_t n : {1, 2, 5, 13}) {
    MovingEigensystem moving(n);
    Matrix matrix(n, n);
    for (int step = 0; step < 200; ++step) {
      // Axes give equal values and zero components; tiny terms give roots next to their poles.
      Vector x = testing::normals(n, random);
      if (step < 20 || step % 5 == 0) Action::on_axis(random.below(n), 1).write(x);
      if (step % 7 == 3) scale(std::pow(10, -9 * random.uniform()), x, x);
      const double sign = step < 10 ? 1 : random.sign();
      moving.add_outer(sign, x);
      matrix.add_outer(sign, x, x);
      const Eigensystem& system = moving.system();
      ASSERT_LT(distance(system.values, eigensystem(matrix).values), 1e-11) << step;
      ASSERT_LT(distance(system.with_values(system.values).values, matrix.values), 1e-11) << step;
      ASSERT_LT(distance(system.with_values(Vector(n, 1)).values, Matrix::identity(n).values),
                1e-13);
    }
  }
}

// The published answer of Philox 4x64-7 for a zero key and counter. Stored studies rely on it.
TEST(Random, IsPhilox) { EXPECT_EQ(Random(0).bits(), 0x5dc8ee6268ec62cdULL); }

TEST(Random, NormalsHaveTheRightMoments) {
  const Vector z = seeded_normals(400'000, 3);
  Vector squares(z.size());
  multiply(z, z, squares);
  EXPECT_NEAR(std::accumulate(z.begin(), z.end(), 0.0) / 4e5, 0, 0.007);
  EXPECT_NEAR(dot(z, z) / 4e5, 1, 0.01);
  EXPECT_NEAR(dot(squares, squares) / 4e5, 3, 0.07);
}

TEST(Statistics, StudentMatchesTheTables) {
  EXPECT_NEAR(student_critical(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_critical(0.05, 2), 4.303, 1e-3);
  EXPECT_NEAR(student_critical(0.05, 9), 2.262, 1e-3);
  EXPECT_NEAR(student_critical(0.01, 30), 2.750, 1e-3);
}

TEST(Spec, IgnoresCaseAndPadding) {
  EXPECT_EQ(Spec(" LP : N = 3 , P=2, ").text(), "lp:n=3,p=2");
  EXPECT_EQ(Spec("e:matrix='a,b.csv',x=[[1,2],[3,4]]").find("matrix"), "a,b.csv");
  EXPECT_EQ(Spec("e:matrix='a,b.csv',x=[[1,2],[3,4]]").find("x"), "[[1,2],[3,4]]");
}

TEST(Spec, NamesWhatIsWrong) {
  const Kind kind{"lp", "", {{"n", "", "dimension"}, {"p", "2", ""}}};
  EXPECT_TRUE(refuses([] { Spec("lp:p=1,5"); }, "with no comma"));
  EXPECT_TRUE(refuses([] { Spec("lp:p=1,P=2"); }, "given twice"));
  EXPECT_TRUE(refuses([] { Spec("lp:p=[1,2"); }, "left open"));
  EXPECT_TRUE(refuses([&] { Arguments(Spec("lp:q=1"), kind); }, "it takes n, p"));
  EXPECT_TRUE(refuses([&] { Arguments(Spec("lp"), kind).count("n", 1, 9); }, "needs n="));
  EXPECT_TRUE(refuses([&] { Arguments(Spec("lp:p=nan"), kind).number("p"); }, "finite"));
}

TEST(Text, ExactNumbersReadBack) {
  rc::detail::TestParams seeded;
  seeded.seed = 1;
  const auto property = [](double x) { RC_ASSERT(parse_number(exact(x)) == x); };
  rc::detail::TestListenerAdapter silent;
  EXPECT_TRUE(rc::detail::checkTestable(property, rc::detail::TestMetadata(), seeded, silent)
                  .is<rc::detail::SuccessResult>());
}

TEST(Text, ANumberHasOneSignAtMost) {
  EXPECT_EQ(parse_number("+.5"), 0.5);
  EXPECT_EQ(parse_number("-1,5e+1", ','), -15);
  EXPECT_TRUE(std::signbit(parse_number("-0").value_or(0)));
  for (const char* text : {"", "-", "+", "--1", "++1", "+-1", "-+1", "- 1", "--inf"})
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
}

TEST(Parallel, PublishesInOrderAndKeepsTheRealFailure) {
  Watch watch;
  std::vector<std::size_t> order;
  parallel_in_order(200, 4, watch, [&](std::size_t i) { return [&, i] { order.push_back(i); }; });
  EXPECT_EQ(order.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(order));
  const auto failing = [&](std::size_t i) -> std::function<void()> {
    if (i == 7) throw Error("seven");
    watch.throw_if_stopped();
    return [] {};
  };
  EXPECT_TRUE(refuses([&] { parallel_in_order(200, 4, watch, failing); }, "seven"));
}

}  // namespace
}  // namespace rotund::testing
