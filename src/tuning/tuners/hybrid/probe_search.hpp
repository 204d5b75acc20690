#pragma once

#include "tuning/tuners/fences.hpp"
#include "tuning/tuners/hybrid/choice_bandit.hpp"
#include "tuning/tuners/hybrid/climber.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund::hybrid {

/// The search once results are many. Its asks come in groups: triples for the numbers, and duels
/// for the categories. A group is learnt from when its last member closes.
class ProbeSearch {
 public:
  ProbeSearch(const Space& space, const std::vector<Limit>& limits, const Random& random);

  void begin(const Handover& handover);
  bool between_groups() const { return next_ == members_; }
  /// It appends to the receipt.
  void propose(const Outlook& outlook, Span settings, Receipt& receipt);
  /// `loss_of` gives a trial's loss, or NaN.
  void observe(const History& history, const Trial& trial, ConstSpan receipt,
               const std::function<double(const Trial&)>& loss_of);

  void forget_guards() { fences_.restart(); }

  Vector recommend() const;
  /// A fading mean of the losses at the centre.
  std::optional<double> recent_loss() const {
    return middles_ > 0 ? std::optional(level_) : std::nullopt;
  }
  void archive(Archive& archive);

 private:
  bool plan_duel(const Outlook& outlook);
  void plan_triple(const Outlook& outlook);
  void place_centre();
  void gather(ConstSpan point, Span numbers) const;
  Fences::Moves moves() const;
  /// Shortens the way to a point to so many widths, or to this share of a range if that is more.
  void hold_within(ConstSpan from, double widths, double share, Span point) const;
  /// Moves the numbers of `point_` towards the fences.
  void make_room();
  void keep_guards();
  bool rules_out(ConstSpan choices);
  void note_middle(ConstSpan settings, double loss);

  const Space& space_;
  std::vector<std::size_t> numeric_;
  Vector point_, other_, draw_;

  Random random_;
  Climber climber_;
  ChoiceBandit bandit_;
  Fences fences_;
  /// What the model recommended, which stands until the fences do.
  Vector first_advice_;
  /// Settings at which a result came back.
  Vector anchor_;
  /// The group being asked.
  std::array<Vector, 3> planned_;
  Vector notes_;
  bool duel_ = false;
  std::uint64_t members_ = 0, next_ = 0;
  double duels_due_ = 0, level_ = 0, middles_ = 0;
};

}  // namespace rotund::hybrid
