#include <cmath>

#include "rotund/core/error.hpp"
#include "rotund/services/run.hpp"
#include "simulation/exponents.hpp"
#include "simulation/json.hpp"
#include "simulation/losses/loss_kinds.hpp"
#include "simulation/losses/tables.hpp"
#include "support.hpp"

namespace rotund::testing {
namespace {

/// Holding an action, and every total, must agree with going round by round.
void expect_consistent(const Losses& losses, const Geometry& set, bool bounded = true) {
  const std::size_t n = set.dimension();
  const auto held = losses.stream(Random(1));
  const auto stepped = losses.stream(Random(1));
  Random random(2);
  Vector total(n);
  Vector reported(n);
  double best = 0;
  for (const std::int64_t hold : {1, 3, 16, 17, 40, 1, 333, 2, 207}) {
    Vector dense(n);
    set.support(normals(n, random), dense);
    const Action action = hold % 2 == 0 ? Action::on_axis(1, -0.5) : Action{dense, 0.9};
    double loss = 0;
    for (std::int64_t round = 0; round < hold; ++round) {
      const ConstSpan cost = stepped->peek();
      EXPECT_TRUE(!bounded || set.polar_norm(cost) <= losses.traits().unit * (1 + 1e-12));
      add_scaled(1, cost, total);
      best += set.least_loss(cost);
      loss += action.loss(cost);
      stepped->play(action, 1);
    }
    EXPECT_NEAR(held->play(action, hold), loss, 1e-9);
    held->total(reported);
    EXPECT_LT(distance(reported, total), 1e-9);
    EXPECT_NEAR(held->best_each_round(), best, 1e-9);
  }
}

TEST(Losses, GeneratorsAreConsistentAndBounded) {
  const GeometryPtr set = geometry("lp:n=5,p=3");
  for (const Kind& kind : loss_kinds()) {
    SCOPED_TRACE(kind.name);
    expect_consistent(*build_generator(kind.name, set, 620, 0), *set, kind.name != "hard-lp");
  }
  expect_consistent(*build_generator("rotation:stages=7,norm=3", set, 620, 0), *set);
  expect_consistent(*build_generator("flip:at=0", set, 620, 0), *set);
}

TEST(Losses, ARoundedDirectionIsThePlainOneOfTheBall) {
  Vector expected(2);
  multiply(build_generator("fixed", geometry("lp:n=2"), 9, 0)->stream(Random(0))->peek(),
           Vector{1, 100}, expected);
  const LossesPtr losses =
      build_generator("fixed:direction=rounded", geometry("ellipsoid:axes=[1,0.01]"), 9, 0);
  EXPECT_LT(distance(losses->stream(Random(0))->peek(), expected), 1e-12);
}

TEST(Losses, TablesAreConsistent) {
  Random random(1);
  for (const char* spec : {"lp:n=5,p=1.5", "simplex:n=5"}) {
    const GeometryPtr set = geometry(spec);
    for (const std::size_t rows : {1, 16, 45, 5000}) {
      const Vector values = normals(5 * rows, random);
      for (const bool maximize : {false, true}) {
        expect_consistent(*table_losses(*set, {rows, 5, values}, {maximize, false}), *set);
        expect_consistent(*table_losses(*set, {rows, 5, values}, {maximize, true}), *set);
      }
    }
  }
}

TEST(Losses, ResamplingIsUniform) {
  const Matrix rows = Matrix::identity(7);
  const LossesPtr losses =
      table_losses(*geometry("lp:n=7"), {7, 7, rows.values}, {.resample = true});
  const auto stream = losses->stream(Random(1));
  stream->play(Action::on_axis(0, 1), 70'000);
  Vector counts(7);
  stream->total(counts);
  EXPECT_LT(distance(counts, Vector(7, 10'000)), 400);
}

TEST(Run, ReportsInTheTablesOwnUnits) {
  const Vector small{3, 4, 1, 0};
  const Vector large{3000, 4000, 1000, 0};
  const auto play = [](const Vector& values) {
    return run({.set = "lp", .table = Table{2, 2, values}, .learners = {"bmd"}, .rounds = 1000});
  };
  EXPECT_DOUBLE_EQ(play(small).loss_scale, 5);
  EXPECT_NEAR(play(small).best_fixed_loss, -500 * std::sqrt(32), 1e-9);
  EXPECT_NEAR(play(small).do_nothing_regret(), 500 * std::sqrt(32), 1e-9);
  EXPECT_NEAR(play(small).learners[0].dynamic_regret.mean - play(small).learners[0].regret.mean,
              500 * (6 - std::sqrt(32)), 1e-8);
  EXPECT_NEAR(play(large).learners[0].regret.mean, 1000 * play(small).learners[0].regret.mean,
              1e-3);
  EXPECT_NEAR(*play(large).learners[0].bound, 1000 * *play(small).learners[0].bound, 1e-3);
}

TEST(Run, HardInstanceKeepsLearnersAboveTheLowerBound) {
  const RunSummary summary =
      run({.set = "lp:n=16", .losses = "hard", .rounds = 4096, .replicates = 8});
  for (const LearnerResult& result : summary.learners) EXPECT_GT(result.regret.mean, 256.0 / 64);
}

TEST(Run, SettingsActAsStated) {
  const auto regret = [](const char* learner, Observation observation,
                         const char* losses = "fixed:norm=0.8") {
    return run({.set = "lp:n=4",
                .losses = losses,
                .learners = {learner},
                .rounds = 4000,
                .replicates = 4,
                .observation = observation})
        .learners[0]
        .regret.mean;
  };
  EXPECT_EQ(regret("bmd", {.starved = true}), regret("bmd", {}));
  EXPECT_GT(regret("bmd", {.offset = 20}), 2 * regret("bmd", {}));
  EXPECT_NEAR(regret("auto", {.offset = 20}), regret("auto", {}), 1e-3);
  EXPECT_GT(regret("auto", {.noise = 0.5}), 5 * regret("auto", {}));
  // Nothing is ever seen, so it probes throughout and does as well as the centre.
  EXPECT_NEAR(regret("bmd", {.delay = 4000}), 3200, 60);
  // Against the leader, the losses repeat every four rounds, of which one is lost.
  EXPECT_NEAR(regret("ftl", {}, "reactive:norm=1,memory=1"), 1000, 2);
}

TEST(Run, StopsWhenProgressSaysSo) {
  EXPECT_THROW(run({.set = "lp:n=50",
                    .losses = "fixed",
                    .rounds = 1'000'000'000'000,
                    .progress = [](double) { return false; }}),
               Cancelled);
}

TEST(Exponents, MatchTheTextbookRegression) {
  std::vector<SweepRow> rows;
  for (const auto& [rounds, regret] : {std::pair(10, 1), {100, 10}, {1000, 10}}) {
    rows.push_back({.dimension = 2,
                    .rounds = rounds,
                    .regret = {.mean = 1.0 * regret, .standard_error = 1e-6}});
  }
  const std::vector<Exponent> fits = fit_exponents(rows);
  ASSERT_EQ(fits.size(), 1);
  EXPECT_NEAR(fits[0].value, 0.5, 1e-12);
  EXPECT_NEAR(fits[0].high, 0.5 + 12.7062 * std::sqrt(1.0 / 12), 1e-3);
}

}  // namespace
}  // namespace rotund::testing
