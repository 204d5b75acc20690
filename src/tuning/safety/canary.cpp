#include "tuning/safety/canary.hpp"

#include <algorithm>
#include <utility>

namespace rotund {
namespace {

constexpr double kWidening = 1.04;                                 // for each result
constexpr double kLately = 150, kNoiseOver = 300, kRiskOver = 30;  // asks of the kind
constexpr double kSpent = 0.95;     // of what is earned, as the next ask may cost more than any yet
constexpr double kReserve = 10;     // at even odds, what is left would pay for so many usual rises
constexpr double kLead = 8;         // the bound on the noise is tightest at some 60 tuned asks
constexpr double kCostLevel = 0.1;  // on both sides, of which one counts

/// Of a running root mean square.
double blended(double root, double value, double count) {
  return std::hypot(root * std::sqrt(1 - 1 / count), value / std::sqrt(count));
}

}  // namespace

void Canary::note_ask(double chance, bool tuned) {
  tuned_ += tuned ? 1 : 0;
  ceiling_ = std::min(ceiling_, std::max(kStart, 2 * chance));
}

double Canary::error_of(const Term& term, double loss) {
  Account& own = account_;
  const double expected = own.today.next().loss;
  double error = own.today.empty() ? 0 : loss - expected;
  if (term.tuned) {
    own.rises = std::min(own.rises + 1, kRiskOver);
    own.risk = blended(own.risk, std::max(error, 0.0), own.rises);
    own.peak = std::max(own.peak * (1 - 1 / kRiskOver), error);
    return error;
  }
  const bool ready = own.today.ready();
  own.today.add({loss});
  if (!ready) return 0;
  if (term.chance < 0.5 && own.controls > 0) drift_ += own.today.next().loss - expected;
  // The first wild control would pay for any harm, or bar all tuning. It is not believed.
  const double limit = 10 * std::max(own.largest, own.today.scale());
  own.largest = std::max(own.largest * (1 - 1 / (10 * kNoiseOver)),
                         std::min(std::abs(error), own.largest > 0 ? 2 * limit : HUGE_VAL));
  error = std::clamp(error, -limit, limit);
  own.controls = std::min(own.controls + 1, kNoiseOver);
  own.ties += ((std::exchange(own.last, loss) == loss ? 1 : 0) - own.ties) / own.controls;
  own.noise = blended(own.noise, error, own.controls);
  return error;
}

double Canary::missing_charge(double tolerance) const {
  return std::max(20 * tolerance, 2 * std::max(account_.peak, 3 * account_.noise));
}

void Canary::note_result(const Term& term, double loss, double tolerance) {
  Account& own = account_;
  const double fade = 1 - 1 / kLately, missing = std::isnan(loss) ? missing_charge(tolerance) : 0;
  const double error = std::isnan(loss) ? 0 : error_of(term, loss), cost = term.weight() * error;
  // The controls show the noise, but a worse setting may well be a noisier one too.
  const double doubt =
      std::hypot(std::sqrt(term.odds()) * own.noise,
                 term.tuned ? (own.ties > 0.5 ? 1 : 0.3) * std::max(error, 0.0) : 0);
  own.cost += cost;
  if (!std::isnan(loss)) own.spread = std::hypot(own.spread, doubt);
  // Earlier gains would pay for a long spell of harm, which nobody wants to sit through.
  own.lately = fade * own.lately + cost + term.weight() * missing - tolerance;
  own.lately_spread = std::hypot(fade * own.lately_spread, doubt, std::sqrt(term.odds()) * missing);
  if (own.lately > 3 * own.lately_spread + own.peak) return back_off();
  if (!std::isnan(loss)) ceiling_ = std::min(1.0, kWidening * ceiling_);
}

double Canary::share(const Comparison& so_far, double tolerance) const {
  const Account& own = account_;
  const double unknown = own.rises < 3 ? std::max(10 * tolerance, own.noise) : 0;
  const double risk = std::max({own.risk, unknown, tolerance});
  const double unit = std::max(own.noise, own.spread / 1e3);
  const double doubt =
      unit > 0 ? unit * mixture_bound(std::pow(own.spread / unit, 2), kLead, kCostLevel) *
                     std::min(1.0, own.spread / unit / 3)
               : 0;
  const double owed = own.cost * (own.cost > 0 ? so_far.asks() / so_far.told() : 1) +
                      std::max(so_far.excess_missing(), 0.0) * missing_charge(tolerance) +
                      (tuned_ - so_far.asks(true)) * risk;
  // Where the loss counts rare events, a run without any leaves room for three.
  const bool blank =
      own.largest == 0 && own.cost == 0 && (own.last == 0 || std::abs(own.last) == 1);
  const double unseen = own.ties > 0.5 ? 3 * (blank ? 1 : own.largest) : 0;
  const double left = kSpent * tolerance * so_far.told() - owed - std::max(doubt, unseen) -
                      std::max(own.peak, unknown);
  // A trickle always goes on. Until the first results come, it is all that there is.
  const double trickle = (tuned_ == 0 ? 0.2 : 0.03) * tolerance / risk;
  return std::min(std::max({left > 0 ? 1 / (1 + kReserve * risk / left) : 0, trickle, 1e-9}),
                  ceiling_);
}

void Canary::archive(Archive& archive) {
  auto& [today, controls, noise, largest, last, ties, cost, spread, rises, risk, peak, lately,
         lately_spread] = account_;
  archive(today, controls, noise, largest, last, ties, cost, spread, rises, risk, peak, lately,
          lately_spread, tuned_, ceiling_, drift_);
}

}  // namespace rotund
