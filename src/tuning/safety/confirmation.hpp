#pragma once

#include "tuning/safety/comparison.hpp"
#include "tuning/safety/guard_tally.hpp"

namespace rotund {

/// Fixed settings against today's, until the verdict is in.
class Confirmation {
 public:
  /// Without noise: today's settings, the new ones, and today's again.
  static constexpr std::int64_t kExactAsks = 3;
  /// With fewer, not even a gain without any noise would be clear.
  static constexpr std::int64_t kFewestAsks = 14;
  /// With so many, a gain of four deviations nearly always is.
  static constexpr std::int64_t kAmpleAsks = 20;

  struct Plan {
    Vector settings;
    std::int64_t first_id = 0, limit = 0;
    double precision = 0;
    /// What the settings gave before, if the study has shown no noise.
    std::optional<double> exact_loss;
    /// The settings were the recommendation, in this edition of the study.
    bool recommended = true;
    std::uint64_t edition = 0;
    /// Of the `tune` that began it, or 0.
    std::int64_t budget = 0;
  };

  explicit Confirmation(double sign) : Confirmation({}, sign) { state_ = Verdict::State::kNone; }
  Confirmation(Plan plan, double sign);

  const Plan& plan() const { return plan_; }
  Verdict::State state() const { return state_; }
  bool running() const { return state_ == Verdict::State::kRunning; }
  bool wants_asks() const;
  /// The next ask, if it needs no coin.
  std::optional<Origin> fixed_turn() const;
  void note_ask() {
    if (fixed_turn()) ++fixed_;
    ++asked_;
  }

  void observe(const Trial& closed, const Trials& trials, const std::vector<Limit>& limits);
  /// After a result was corrected.
  void recount(const Trials& trials, const std::vector<Limit>& limits);
  void replan(std::int64_t limit, double precision, const std::vector<Limit>& limits);
  /// With the evidence as it stands.
  void end(const std::vector<Limit>& limits);
  /// The settings are today's own.
  void end_as_equal();

  /// But for the space. `guards` are those of the plan's edition.
  Verdict verdict(const std::vector<Guard>& guards) const;
  const Comparison& comparison() const { return comparison_; }
  void archive(Archive& archive);

 private:
  static constexpr std::int64_t kOvertaken = 100;

  bool owns(const Trial& trial) const;
  void tally(const Trial& trial);
  void check_repeats(const Trial& closed);
  Gain gain() const;
  /// Today's settings break it too, so the new ones need only do no worse.
  bool is_relaxed(const Limit& limit) const { return guards_[0].excess(limit) > 2; }
  Verdict::State weigh(const std::vector<Limit>& limits);
  void decide(const std::vector<Limit>& limits);

  Plan plan_;
  double sign_;
  Verdict::State state_ = Verdict::State::kRunning;
  /// All its asks, those that needed no coin, and those of them that agreed.
  std::int64_t asked_ = 0, fixed_ = 0, repeats_ = 0;
  Comparison comparison_;
  /// Of today's settings, and of the new ones.
  std::array<GuardTally, 2> guards_;
  std::array<double, 2> failures_{};
  /// Where it needs no coin: the loss of today's settings, and the gain once the repeats agree.
  std::optional<double> today_, exact_gain_;
  std::vector<std::uint64_t> broken_;
};

}  // namespace rotund
