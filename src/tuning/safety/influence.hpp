#pragma once

#include "numeric/regression.hpp"
#include "tuning/tuners/guard_limits.hpp"
#include "tuning/tuners/terms.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund {

/// What each parameter does to the loss and the guards, by an additive regression. It relates a
/// result's departure from the latest ones to the settings' departure from theirs, so drift is not
/// taken for an effect.
class Influence {
 public:
  /// It has no view of a larger space, as its state grows with the square of this.
  static constexpr std::size_t kMostTerms = 130;

  /// The space must outlive it.
  Influence(const Space& space, const StudyOptions& options);

  /// A told trial, as a tuner is shown it.
  void observe(const Trial& trial);
  /// Probes near the best settings say little of the way there. So now and then, ever more rarely,
  /// an ask should take one parameter back. Returns that check's number if it is time.
  std::optional<std::size_t> take_check();
  /// These were shown to matter in an earlier space.
  void inherit(const std::vector<std::string>& names);
  void archive(Archive& archive);

  /// The regression as it stands. Changes are in the loss's units, and above 0 where it is worse.
  class View {
   public:
    explicit View(const Influence& influence);

    bool stands() const { return fit_.stands(own_.terms_.size() + 1); }
    /// Too young for checks to have shown the worth of a move.
    bool is_young() const { return own_.count_ < 100; }
    /// As normal deviates: that any parameter has an effect on the loss, and that these have.
    double evidence() const;
    double evidence(std::size_t axis) const { return evidence(std::vector{axis}); }
    double evidence(const std::vector<std::size_t>& axes) const {
      return fit_.evidence(0, columns(axes));
    }
    /// It is shown to have one on the loss or on a guard, or was at some time.
    bool matters(std::size_t axis) const;
    bool any_mattered() const { return own_.any_shown_; }
    /// From one point to another.
    Regression::Estimate change(ConstSpan from, ConstSpan to) const;
    /// That step seems to break some guard or, if it is `for_good`, may well.
    bool risks_a_guard(ConstSpan from, ConstSpan to, bool for_good) const;
    double noise() const;

   private:
    friend Influence;
    std::vector<std::size_t> columns(const std::vector<std::size_t>& axes) const;
    double strongest(std::size_t axis) const;
    double threshold() const;
    Vector step(ConstSpan from, ConstSpan to) const;

    const Influence& own_;
    Regression::Fit fit_;
  };

  const Space& space() const { return *space_; }
  /// The least and the greatest coordinate that was measured.
  std::pair<double, double> span(std::size_t axis) const { return {lowest_[axis], highest_[axis]}; }

 private:
  void refit();

  const Space* space_;
  double sign_;
  std::vector<Limit> limits_;
  Terms terms_;
  /// Its columns are the time, the terms, the loss and the limits' excesses.
  Regression sums_;
  Vector recent_, lowest_, highest_, excesses_, fitted_, row_, point_;
  /// Each parameter, or some of them, at some time.
  std::vector<std::uint8_t> shown_;
  bool any_shown_ = false;
  /// The loss is kept in `unit_`s, and its departures are usually `scale_` of those.
  double count_ = 0, due_ = 0, unit_ = 0, scale_ = 0, largest_ = 0;
  /// The constant of the last fit, and the usual size of its errors, now and at their least.
  double level_ = 0, misses_ = 0, least_spread_ = 0;
  /// Losses that equalled the one before.
  double ties_ = 0, last_loss_ = 0;
  double tuned_ = 0, check_due_ = 60;
  std::uint64_t checks_ = 0, seen_ = 0;
};

}  // namespace rotund
