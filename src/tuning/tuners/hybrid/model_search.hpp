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
  ModelSearch(const Space& space, const std::vector<Limit>& limits, const Random& random);

  /// With `repeat`, it asks for those settings. Close steps leave the `idle` parameters at today's
  /// values. It appends to the receipt.
  void propose(const Outlook& outlook, ConstSpan repeat, const std::vector<bool>& idle,
               Span settings, Receipt& receipt);
  /// `receipt` is empty for a trial from elsewhere.
  void observe(const Trial& trial, ConstSpan receipt, double loss);
  void shift(std::int32_t worker, double offset, double sign) {
    readings_.shift(worker, offset, sign);
  }
  void forget(std::int64_t id);

  struct Estimate {
    Vector settings;
    double loss;
    /// The share of the losses' variance that the model puts down to noise.
    double noise_share;
    /// As in `Advice`.
    Conviction conviction;
    std::vector<Conviction> convictions;
  };
  std::optional<Estimate> recommend() const;
  /// For each axis, how much the loss should change if it alone went back from these settings to
  /// today's value, as a share of what has been gained.
  Vector returns(ConstSpan settings) const;
  /// Its last act. Nothing while no result has come.
  std::optional<Handover> hand_over(const Outlook& outlook);

  /// As of the last fit.
  double noise_share() const;
  const Readings& readings() const { return readings_; }
  void archive(Archive& archive);

 private:
  struct Models {
    /// `beliefs` are those of the loss, and then of each limit.
    Models(const View& view, const std::vector<const Site*>& sites, std::vector<Beliefs>& beliefs,
           bool refit)
        : loss(view, sites, beliefs[0], refit),
          guards(view, sites, std::span(beliefs).subspan(1), refit) {}

    LossModel loss;
    GuardModels guards;
  };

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
  Models wide_models(const Survey& survey, std::vector<Beliefs>& beliefs) const;
  Models close_models(const Survey& survey);
  Candidate find_centre(const Survey& survey, Models& models) const;
  Candidate least_pessimistic(const Survey& survey, Models& models) const;
  /// Of a return from the centre to today's values: of each axis alone, and then of all.
  std::vector<Conviction> convictions(LossModel& model, Vector centre) const;
  double distance(ConstSpan a, ConstSpan b) const;

  const Space& space_;
  double axes_;
  bool has_numbers_;
  Readings readings_;
  Random random_;
  std::vector<Beliefs> wide_, close_;
  bool kept_guards_ = false;
  Vector centre_, start_;
  Trust trust_;
};

/// 1 until the budget's last quarter, and then down to 0.
double time_to_explore(const Outlook& outlook);

}  // namespace rotund::hybrid
