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

  /// `loss` is the trial's own, less its worker's offset.
  void observe(ConstSpan settings, double loss, ConstSpan guards);
  /// Keeps what was shown of the parameters that an earlier space had too.
  void inherit(const Influence& earlier);
  void archive(Archive& archive);

  /// The regression as it stands. Changes are in the loss's units, and above 0 where it is worse.
  class View {
   public:
    explicit View(const Influence& influence);

    bool stands() const { return fit_.stands(own_.terms_.size() + 1); }
    /// As normal deviates: that any parameter has an effect on the loss, and that this one has.
    double evidence() const;
    double evidence(std::size_t axis) const;
    /// It is shown to have one on the loss or on a guard, or was at some time.
    bool matters(std::size_t axis) const;
    /// From one point to another.
    Regression::Estimate change(ConstSpan from, ConstSpan to) const;
    /// That step may well take up more than a sliver of some guard.
    bool risks_a_guard(ConstSpan from, ConstSpan to) const;
    double noise() const;

   private:
    friend Influence;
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
  const Space* space_;
  double sign_;
  std::vector<Limit> limits_;
  Terms terms_;
  /// Its columns are the time, the terms, the loss and the limits' excesses.
  Regression sums_;
  Vector recent_, lowest_, highest_, row_, point_;
  std::vector<std::uint8_t> shown_;
  /// The loss is kept in `unit_`s, and its departures are usually `scale_` of those.
  double count_ = 0, due_ = 0, unit_ = 0, scale_ = 0, largest_ = 0;
};

}  // namespace rotund
