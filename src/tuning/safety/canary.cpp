#include "tuning/safety/canary.hpp"

#include <algorithm>

namespace rotund {
namespace {

constexpr double kWidening = 1.03;  // for each result
constexpr double kLately = 150;     // asks
constexpr double kRiskOver = 40;    // tuned asks
constexpr double kReserve = 6;      // at even odds, what is left would pay for so many usual rises

}  // namespace

void Canary::note_term(const Term& term, double tolerance) {
  const bool missing = std::isnan(term.error);
  const double error = missing ? kMissing : std::clamp(term.error / tolerance, -1e100, 1e100);
  if (term.tuned) {
    const double rise = std::max(error, 0.0);
    rises_ = std::min(rises_ + 1, kRiskOver);
    squares_ += (rise * rise - squares_) / rises_;
  }
  // Earlier gains would pay for a long spell of harm, which nobody wants to sit through.
  const double fade = 1 - 1 / kLately, cost = term.weight() * error;
  lately_ = fade * lately_ + cost - 1;
  lately_squares_ =
      fade * fade * lately_squares_ + (cost * cost + 2 * term.odds() * error * error) / 3;
  if (lately_ > 3 * std::sqrt(lately_squares_)) return back_off();
  if (!missing) ceiling_ = std::min(1.0, kWidening * ceiling_);
}

double Canary::share(const Comparison& so_far, double tolerance, double most) const {
  const auto [cost, doubt] = so_far.contrast().cost();
  const double risk =
      rises_ < 3 ? std::max(kMissing, std::sqrt(squares_)) : std::max(1.0, std::sqrt(squares_));
  const double told = so_far.told(), awaited = tuned_ - so_far.asks(true);
  const double spent = cost / tolerance * (cost > 0 ? so_far.asks() / told : 1) +
                       std::max(so_far.excess_missing(), 0.0) *
                           std::max(kMissing, so_far.contrast().worst() / tolerance);
  const double left = told - spent - doubt / tolerance - awaited * risk;
  // With nothing left, a trickle goes on at half the tolerance, or at less while that is overdrawn.
  const double owed = spent + awaited * risk, earned = std::max(told, 1 / kStart);
  const double trickle =
      std::min(kStart, 0.5 / risk) * (owed > earned ? std::pow(earned / owed, 2) : 1);
  const double wanted = left > 0 ? 1 / (1 + kReserve * risk / left) : 0;
  return std::min({std::max({wanted, trickle, 1e-9}), ceiling_, most});
}

}  // namespace rotund
