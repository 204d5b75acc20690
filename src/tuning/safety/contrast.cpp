#include "tuning/safety/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rotund {
namespace {

constexpr double kLevel = 0.05;
constexpr double kFarBeyond = 20;  // times the next largest error

}  // namespace

double mixture_bound(double variance, double floor, double level) {
  return std::sqrt((variance + floor) * std::log((variance + floor) / (floor * level * level)));
}

void Contrast::Sums::add(const Term& term) {
  const double weight = term.weight(), spread = (weight * weight + 2 * term.odds()) / 3;
  total += weight * term.error;
  exposure += weight * term.exposure;
  a += spread * term.error * term.error;
  b += spread * term.error * term.exposure;
  c += spread * term.exposure * term.exposure;
}

double Contrast::Sums::variance(double effect) const {
  return std::max(0.0, a - 2 * b * effect + c * effect * effect);
}

void Contrast::add(const Term& term) {
  if (unit_ == 0) unit_ = std::abs(term.error);
  Term next = term;
  if (unit_ > 0) next.error = std::clamp(term.error / unit_, -1e100, 1e100);
  if (std::abs(next.error) > std::abs(largest_.error)) std::swap(next, largest_);
  second_ = std::max(second_, std::abs(next.error));
  rest_.add(next);
  count_ += 1;
  tossed_ += term.chance * (1 - term.chance);
  if (floor_ == 0 && tossed_ >= 1.5) floor_ = (outlier() ? rest_ : sums()).a / count_ * lead_;
}

std::optional<std::int64_t> Contrast::outlier() const {
  return std::abs(largest_.error) > kFarBeyond * second_ ? std::optional(largest_.id)
                                                         : std::nullopt;
}

bool Contrast::counts_largest() const {
  return !outlier() ||
         (outlier_ == Outlier::kCountAgainstTuning && largest_.weight() * largest_.error > 0);
}

Contrast::Sums Contrast::sums() const {
  Sums all = rest_;
  if (counts_largest()) all.add(largest_);
  return all;
}

double Contrast::worst() const {
  return unit_ * (counts_largest() ? std::abs(largest_.error) : second_);
}

Contrast::Effect Contrast::effect() const {
  const Sums all = sums();
  if (!(all.exposure > 0)) return {0, -HUGE_VAL, HUGE_VAL};
  const double estimate = all.total / all.exposure;
  // Out from the estimate, to the first effect that the bound rules out.
  const auto edge = [&](double way) {
    double reach = 0;
    for (int steps = 0; floor_ > 0 && steps < 200 && reach < 1e120; ++steps) {
      const double bound =
          mixture_bound(all.variance(estimate + way * reach), floor_, kLevel) / all.exposure;
      if (bound <= reach) return unit_ * (estimate + way * reach);
      reach = bound * 1.001;
    }
    return way * HUGE_VAL;
  };
  return {unit_ * estimate, edge(-1), edge(1)};
}

void Contrast::archive(Archive& archive) {
  archive(lead_, unit_, rest_.total, rest_.exposure, rest_.a, rest_.b, rest_.c, largest_.id,
          largest_.error, largest_.exposure, largest_.chance, largest_.tuned, second_, count_,
          tossed_, floor_);
}

}  // namespace rotund
