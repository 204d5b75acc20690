#include <gtest/gtest.h>

#include <cmath>

#include "numeric/random.hpp"
#include "numeric/regression.hpp"
#include "rotund/services/study.hpp"
#include "tuning/safety/contrast.hpp"

namespace rotund {
namespace {

// Without an effect the errors do not depend on the coins, so every fall of them can be listed.
TEST(Contrast, FalseClaimsAreRareOverAllFallsOfTheCoins) {
  constexpr int kAsks = 12;
  for (const double chance : {0.5, 0.8}) {
    double claimed = 0;
    for (unsigned coins = 0; coins < 1U << kAsks; ++coins) {
      Contrast contrast(2, Contrast::Outlier::kLeaveOut);
      double weight = 1;
      bool claims = false;
      for (int t = 0; t < kAsks; ++t) {
        const bool tuned = ((coins >> t) & 1) != 0;
        weight *= tuned ? chance : 1 - chance;
        // A forecast that lags behind a trend errs to one side.
        contrast.add({t, 1 + 0.1 * std::sin(t), (tuned ? 1 : 0) - chance, chance, tuned});
        const Contrast::Effect effect = contrast.effect();
        claims = claims || effect.low > 0 || effect.high < 0;
      }
      claimed += claims ? weight : 0;
    }
    EXPECT_LT(claimed, 0.05);
    EXPECT_GT(claimed, 0);
  }
}

TEST(Regression, AgreesWithTheFormulasForALine) {
  Regression sums(1, 1);
  for (const Vector& row : {Vector{0, 1}, {1, 3}, {2, 4}, {3, 8}, {4, 9}, {5, 11}})
    sums.add(row, 1, 1);
  // The sums of squares and products about the means are 17.5, 36 and 76.
  const double slope = 36 / 17.5, variance = (76 - slope * 36) / 4;
  const Regression::Fit fit(sums);
  EXPECT_NEAR(fit.coefficients(0, 1)[0], slope, 1e-6);
  EXPECT_NEAR(fit.change(0, Vector{2}).error, 2 * std::sqrt(variance / 17.5), 1e-6);
  EXPECT_NEAR(fit.ratio(0, 0, 1), slope * 36 / variance, 1e-3);
  EXPECT_NEAR(fit.spread(Vector{1}), std::sqrt(17.5 / 6), 1e-6);
}

TEST(Regression, TellsATermThatMattersFromOneThatGoesAlongWithIt) {
  Regression sums(2, 1);
  Random random(1);
  for (int k = 0; k < 200; ++k) {
    const double x = random.normal();
    sums.add(Vector{x + 0.5 * random.normal(), x, x + random.normal()}, 1, 1);
  }
  const Regression::Fit fit(sums);
  EXPECT_GT(fit.evidence(0, 0, 1), 5);
  EXPECT_LT(fit.evidence(0, std::vector<std::size_t>{0}), 2.5);
  EXPECT_GT(fit.evidence(0, std::vector<std::size_t>{1}), 4);
}

TEST(Safety, AStudyIsGuardedAndConfirmedFromCpp) {
  Study study({.parameters = {{.name = "x", .min = -1, .max = 1}},
               .tolerance = 0.1,
               .guards = std::vector<Guard>{{.name = "heat", .max = 0.5}}});
  Random random(2);
  for (int t = 0; t < 700; ++t) {
    if (t == 600) study.confirm();
    const Ask ask = study.ask({.worker = std::to_string(t % 2)});
    study.tell(ask.id, 7 * (t % 2) - ask.action[0] + 0.1 * random.normal(),
               {{"heat", ask.action[0]}});
    if (t % 100 == 50) study = Study::load(study.save());
  }
  const StudyStatus status = study.status();
  EXPECT_EQ(status.verdict.state, Verdict::State::kBetter);
  EXPECT_NEAR(status.verdict.action[0], 0.47, 0.035);
  EXPECT_GT(status.so_far.value_or(Gain()).low, 0);
}

}  // namespace
}  // namespace rotund
