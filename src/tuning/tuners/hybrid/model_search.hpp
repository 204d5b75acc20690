#pragma once

#include "tuning/tuners/hybrid/handover.hpp"
#include "tuning/tuners/hybrid/survey.hpp"
#include "tuning/tuners/hybrid/trust.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund::hybrid {

/// The search while results are few. Wide steps follow a model of all the results. Without noise,
/// they alternate with close steps, which follow a model of the nearest results only.
class ModelSearch {
 public:
  ModelSearch(const Space& space, const Random& random);

  /// With `repeat`, it asks for those settings. It appends to the receipt.
  void propose(const Outlook& outlook, ConstSpan repeat, Span settings, Receipt& receipt);
  /// `receipt` is empty for a trial from elsewhere.
  void observe(const Trial& trial, ConstSpan receipt, double loss);
  void forget(std::int64_t id);

  struct Estimate {
    Vector settings;
    double loss;
    /// The share of the losses' variance that the model puts down to noise.
    double noise_share;
  };
  std::optional<Estimate> recommend() const;
  /// Its last act. Nothing while no result has come.
  std::optional<Handover> hand_over(const Outlook& outlook);

  /// As of the last fit.
  double noise_share() const;
  const Readings& readings() const { return readings_; }
  void archive(Archive& archive);

 private:
  Candidate choose(const Outlook& outlook, const Survey& survey, StepNote& note);
  bool needs_blind_steps(const Survey& survey) const;
  bool needs_the_start_again(const Survey& survey) const;
  std::optional<Candidate> stay_close(const Outlook& outlook, const Survey& survey, StepNote& note);

  // These are in model_steps.cpp.
  Candidate blind_step(const Survey& survey);
  Candidate safe_step(const Survey& survey);
  std::optional<Candidate> wide_step(const Outlook& outlook, const Survey& survey, StepNote& note);
  std::optional<Candidate> close_step(const Outlook& outlook, const Survey& survey, StepNote& note);
  StepNote wide_note(const Survey& survey, const LossModel& model) const;
  Region region_about(Candidate centre, const Survey& survey) const;
  LossModel wide_model(const Survey& survey, Beliefs& beliefs) const;
  LossModel close_model(const Survey& survey);
  Candidate find_centre(const Survey& survey, LossModel& model) const;
  double distance(ConstSpan a, ConstSpan b) const;

  const Space& space_;
  double axes_;
  bool has_numbers_;
  Readings readings_;
  Random random_;
  Beliefs wide_, close_;
  Vector centre_, start_;
  Trust trust_;
};

/// 1 until the budget's last quarter, and then down to 0.
double time_to_explore(const Outlook& outlook);

}  // namespace rotund::hybrid
