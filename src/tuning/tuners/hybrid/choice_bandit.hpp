#pragma once

#include "tuning/tuners/hybrid/handover.hpp"

namespace rotund::hybrid {

/// Chooses among categories by duels between two Thompson draws. A duel's difference is free of
/// drift, and a Kalman filter shares it out among the effects of the choices that differed.
class ChoiceBandit {
 public:
  explicit ChoiceBandit(const Space& space);

  std::size_t size() const { return axes_.size(); }
  void begin(const Handover& handover);

  /// These write the categories of a point.
  /// By as much as this many duels make it.
  void fade(double duels);
  void write_best(Span point) const;
  /// Deposes the best choices for those of this point. False if they are the same.
  bool fall_back_on(ConstSpan point);
  /// The choices that `note` gave, but for those that were left out.
  void write_noted(ConstSpan choices, Span point) const;
  void write_draw(double boldness, Random& random, Span point) const;
  /// Appends the choices of some settings, with NaN for those left out.
  void note(ConstSpan settings, Vector& choices) const;

  /// From two such notes and their losses, of which one may be NaN for a failure. `noise` is that
  /// of one loss, or 0. Returns whether the best choices have changed.
  bool learn(ConstSpan first, ConstSpan second, double first_loss, double second_loss,
             double noise);
  void archive(Archive& archive);

 private:
  struct Belief {
    double mean = 0, variance = 1;
    void archive(Archive& archive) { archive(mean, variance); }
  };

  bool elect();

  std::vector<std::size_t> axes_;
  /// In `unit_`s of loss.
  std::vector<std::vector<Belief>> beliefs_;
  Vector best_;
  double unit_ = 0;
  /// What the effects leave unexplained.
  double unexplained_ = 0.1;
  double duels_ = 0;
};

}  // namespace rotund::hybrid
