#pragma once

#include "core/archive.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund::hybrid {

enum class Step : std::uint8_t { kBlind, kWide, kClose, kSafe };

/// What to judge the result of a step by.
struct StepNote {
  Step step = Step::kBlind;
  /// The loss at the centre, what this step may cost, and the noise.
  double reference = 0, allowance = 0, noise = 0;
  double length = 0;
};

/// How far the model's steps may go, by what the earlier ones brought. Radii are shares of a range.
class Trust {
 public:
  /// The radius of a step that may go anywhere.
  static constexpr double kEverywhere = 0.5;

  explicit Trust(double axes) : axes_(axes) {}

  /// Says whether what steps cost counts, and whether it is even limited. The first call sets the
  /// radii.
  void steer(bool thrifty, bool wary);
  /// `loss` counts only if the trial was told.
  void judge(const StepNote& note, Fate fate, double loss);
  void note_no_close_step() { close_worth_ /= 2; }

  bool thrifty() const { return thrifty_; }
  double wide_radius() const { return wide_radius_; }
  double close_radius() const { return close_radius_; }
  bool close_steps_pay() const { return close_worth_ > 0.002; }
  /// Without noise, the chance of a wide step rather than a close one.
  double wide_chance() const;

  bool can_risk_a_failure() const { return credit_ >= 0; }
  bool failures_are_frequent() const { return credit_ < 2.5; }
  bool failures_come_by_chance() const { return credit_ > kFullCredit; }

  /// From the safe steps, which only chance makes fail.
  double chance_of_failure() const { return safe_failures_ / (safe_steps_ + 1); }

  void archive(Archive& archive);

 private:
  static constexpr double kFullCredit = 4;

  void judge_wide(const StepNote& note, double loss);
  void judge_close(const StepNote& note, double loss);

  double axes_;
  bool thrifty_ = true;
  double wide_radius_ = 0, close_radius_ = 0;
  /// Fading means: what wide steps cost in allowances, and what close ones gain in shares of all
  /// gains.
  double wide_cost_ = 0, close_worth_ = 1;
  /// The failures that it may still risk.
  double credit_ = kFullCredit;
  double safe_steps_ = 0, safe_failures_ = 0;
};

}  // namespace rotund::hybrid
