#pragma once

#include <functional>

#include "numeric/regression.hpp"
#include "tuning/tuners/guard_limits.hpp"
#include "tuning/tuners/terms.hpp"

namespace rotund {

/// Guards as half-spaces for a learner that probes about a centre. Each is the tangent at the
/// centre of a regression on the results, set back by a margin for what that does not know. The
/// guards are not added to the loss: a learner clips its losses, and would clip away a rare error.
class Fences {
 public:
  /// How a learner moves, in place: its steps' covariance times a slope, and into its region.
  struct Moves {
    std::function<void(Span)> spread, confine;
  };

  Fences(Terms terms, std::vector<Limit> limits);

  bool empty() const { return limits_.empty(); }
  void observe(ConstSpan point, ConstSpan guards);
  void restart();
  bool is_due() const { return !empty() && count_ >= due_; }
  /// Places the fences anew.
  void survey(ConstSpan centre);

  /// To the nearest point within them.
  void steer(Span point, const Moves& moves) const { steer(fences_, point, moves); }
  /// The same by a fresh survey, with a wider margin. False if no such point was found.
  bool secure(Span point, const Moves& moves) const;
  /// Shortens a probe's offset from the centre across each fence that it could pass by much.
  void narrow(Span offset, const Moves& moves) const;
  /// Every limit has its fence.
  bool stand() const { return fences_.size() == limits_.size(); }
  /// A result lies further outside than probes and noise explain.
  bool was_far_out(ConstSpan guards) const;
  /// Above 0 where the point lies further outside than probes do.
  double overshoot(ConstSpan point) const;
  void archive(Archive& archive);

 private:
  /// A point is within while `level` plus `normal` times its straight terms is not above 0.
  struct Fence {
    Vector normal;
    double level = 0;
    /// How much a probe may change the guard, and how much the probes have.
    double leeway = 0, spread = 0, noise = 0;

    void archive(Archive& archive);
  };
  /// What all the results say of one limit's excesses.
  struct Spread {
    double least = HUGE_VAL, at_least = 0, above = 0, above_squares = 0;

    void add(double excess);
    bool has_floor(double count) const { return at_least > count / 4 && above > 0 && least < 0; }
    /// The deviation at the limit, if the guard counts rare events, of which a window may hold
    /// none.
    double of_events(double count) const;
    void archive(Archive& archive) { archive(least, at_least, above, above_squares); }
  };

  std::vector<Fence> placed(ConstSpan centre, double margin) const;
  std::optional<Fence> placed(std::size_t limit, const std::vector<Regression::Fit>& fits,
                              ConstSpan centre, double margin) const;
  double height(const Fence& fence, ConstSpan point) const;
  void steer(const std::vector<Fence>& fences, Span point, const Moves& moves) const;

  Terms terms_;
  std::vector<Limit> limits_;
  /// From the shortest memory to the longest.
  std::vector<Regression> windows_;
  std::vector<Spread> spreads_;
  std::vector<Fence> fences_;
  double count_ = 0, due_ = 0;
  mutable Vector row_;
};

}  // namespace rotund
