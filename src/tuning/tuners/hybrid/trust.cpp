#include "tuning/tuners/hybrid/trust.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rotund::hybrid {
namespace {

constexpr double kCreditForAResult = 0.15;  // about one failure is risked for seven results
constexpr double kCreditForChance = 14;
constexpr double kWideRate = 0.15;  // the radius's log changes so for each allowance saved or spent
constexpr double kWidestThrifty = 0.3, kWidestClose = 0.3, kNarrowestClose = 1e-9;

}  // namespace

void Trust::steer(bool thrifty, bool wary) {
  thrifty_ = thrifty;
  if (wide_radius_ > 0) return;
  wide_radius_ = thrifty ? 0.08 : kEverywhere;
  close_radius_ = thrifty ? 0.04 : 0.1;
  if (wary) close_radius_ = (wide_radius_ = std::min(0.06, 0.1 / std::sqrt(axes_))) / 2;
}

double Trust::wide_chance() const {
  const double most = close_steps_pay() ? 0.5 : 0.85;
  return thrifty_ ? std::clamp(1 / wide_cost_, 0.01, most) : most;
}

void Trust::judge(const StepNote& note, Fate fate, double loss) {
  if (note.step == Step::kSafe) {
    safe_steps_ += 1;
    safe_failures_ += fate == Fate::kTold ? 0 : 1;
  }
  if (fate == Fate::kTold) {
    credit_ = std::max(credit_, std::min(credit_ + kCreditForAResult, kFullCredit));
  } else {
    // A safe step that fails shows that failures come by chance, and cannot be avoided.
    credit_ = note.step == Step::kSafe ? kCreditForChance : std::max(credit_ - 1, -1.0);
    if (fate != Fate::kFailed) return;
    loss = HUGE_VAL;
  }
  if (note.step == Step::kWide) judge_wide(note, loss);
  if (note.step == Step::kClose) judge_close(note, loss);
}

void Trust::judge_wide(const StepNote& note, double loss) {
  const bool quiet = note.noise == 0;
  const double cost = loss - note.reference,
               scale = note.allowance + note.noise + std::numeric_limits<double>::min();
  if (cost < 0 && quiet) {  // a new centre has a new neighbourhood to search
    close_worth_ = std::max(close_worth_, 0.01);
    close_radius_ = std::max(close_radius_, note.length / 4);
  }
  wide_cost_ += (std::clamp(cost / scale, 0.0, 200.0) - wide_cost_) / 4;
  if (!thrifty_ && quiet) return;
  const double saved =
      cost == 0 && quiet ? 1 : std::clamp((note.allowance - cost) / scale, -2.0, 2.0);
  // A short step says nothing for a wider radius.
  const double shown = std::max(wide_radius_, 1.5 * note.length);
  wide_radius_ = std::clamp(std::min(wide_radius_ * std::exp(kWideRate * saved), shown),
                            quiet ? 0.03 : 0.01, thrifty_ ? kWidestThrifty : kEverywhere);
}

/// A close step's allowance is all that has been gained so far.
void Trust::judge_close(const StepNote& note, double loss) {
  const double gain = std::max(0.0, note.reference - loss);
  const double worth = gain > 0 ? gain / (gain + std::max(note.allowance, 0.0)) : 0;
  close_worth_ += (worth - close_worth_) / (2 + axes_ / 2);
  if (gain > 0) {
    close_radius_ = std::max(2 * note.length, close_radius_ * 0.7);
  } else {  // wider on a plateau, and else halved after a few misses
    close_radius_ *= loss == note.reference ? 1.2 : std::pow(0.5, 1 / (1 + axes_ / 3));
  }
  if (thrifty_ && note.allowance > 0 && loss - note.reference > note.allowance)
    close_radius_ = std::min(close_radius_, note.length / 2);
  close_radius_ = std::clamp(close_radius_, kNarrowestClose, kWidestClose);
}

void Trust::archive(Archive& archive) {
  archive(thrifty_, wide_radius_, close_radius_, wide_cost_, close_worth_, credit_, safe_steps_,
          safe_failures_);
}

}  // namespace rotund::hybrid
