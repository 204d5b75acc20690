#include "tuning/safety/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace rotund {
namespace {

// The shares of an error that go into each smoother's level, and into its slope.
constexpr std::array kLevelRates{0.005, 0.04, 0.12, 0.35, 1.0, 0.1, 0.5};
constexpr std::array kSlopeRates{0.0, 0.0, 0.0, 0.0, 0.0, 0.004, 0.15};
constexpr double kJudgedOver = 60, kScaledOver = 20;  // results

}  // namespace

double Forecast::rate_of(std::size_t smoother) const {
  return std::max(kLevelRates[smoother], 1 / (count_ + 1));
}

double Forecast::credible(double error) const {
  const double limit = std::max(6 * scale_, 2 * largest_);
  return std::clamp(error, -limit, limit);
}

void Forecast::begin() {
  std::ranges::sort(first_, {}, &Pair::loss);
  smoothers_.fill({first_[1]});
  scale_ = std::min(first_[1].loss - first_[0].loss, first_[2].loss - first_[1].loss);
  largest_ = first_[2].loss - first_[0].loss;
}

void Forecast::add(Pair seen) {
  if (!ready()) {
    first_[static_cast<std::size_t>(count_++)] = seen;
    if (ready()) begin();
    return;
  }
  const double error = seen.loss - next().loss, kept = credible(error);
  if (kept != error) seen.loss = next().loss + kept;
  largest_ = std::max(0.8 * largest_, std::abs(error));
  scale_ += (std::abs(kept) - scale_) / std::min(count_ - 1, kScaledOver);
  for (std::size_t k = 0; k < kSmoothers; ++k) {
    Smoother& smoother = smoothers_[k];
    const Pair expected = smoother.next(),
               miss{seen.loss - expected.loss, seen.mark - expected.mark};
    const double size = scale_ > 0 ? std::min(std::abs(miss.loss) / scale_, 5.0) : 0;
    smoother.penalty += (size * size - smoother.penalty) / kJudgedOver;
    smoother.level = {expected.loss + rate_of(k) * miss.loss,
                      expected.mark + rate_of(k) * miss.mark};
    smoother.slope.loss += kSlopeRates[k] * miss.loss;
    smoother.slope.mark += kSlopeRates[k] * miss.mark;
  }
  count_ += 1;
  leader_ = static_cast<std::size_t>(std::ranges::min_element(smoothers_, {}, &Smoother::penalty) -
                                     smoothers_.begin());
  // After a jump, a slow smoother would take thousands of results to be of use again.
  for (Smoother& smoother : smoothers_) {
    if (smoother.penalty > 12) smoother = {next(), {}, smoothers_[leader_].penalty + 1};
  }
}

void Forecast::archive(Archive& archive) {
  archive(leader_, count_, scale_, largest_);
  Archive::require(leader_ < kSmoothers && count_ >= 0);
  for (Pair& pair : first_) archive(pair.loss, pair.mark);
  for (auto& [level, slope, penalty] : smoothers_)
    archive(level.loss, level.mark, slope.loss, slope.mark, penalty);
}

}  // namespace rotund
