#pragma once

#include "tuning/space/space.hpp"
#include "tuning/tuners/guard_limits.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund::hybrid {

/// NaN of none.
double mean_of(ConstSpan values);

/// All the readings of the same settings. It is a view, valid until they change.
struct Site {
  ConstSpan settings, point;
  Vector losses;
  /// Those that failed or were lost, and those still awaited.
  double missing = 0, open = 0;
  bool failed = false, legal = true;
  /// Of the latest.
  double time = 0;
  /// For each limit, the excesses that were measured.
  std::vector<Vector> excesses;
  /// By their means, summed; 0 within all.
  double breach = 0;

  double mean() const { return mean_of(losses); }
};

/// A bounded record of trials, for the model.
class Readings {
 public:
  Readings(const Space& space, std::vector<Limit> limits)
      : space_(&space), limits_(std::move(limits)) {}

  const std::vector<Limit>& limits() const { return limits_; }

  /// Returns its ticket.
  double open(ConstSpan settings);
  /// `ticket` is that of `open`, or nothing for a trial from elsewhere.
  void close(std::optional<double> ticket, const Trial& trial, double loss);
  /// Moves a worker's losses to what a new offset makes of them.
  void shift(std::int32_t worker, double offset, double sign);
  /// Failures before any result may come of a mistyped command, and not of the settings. These are
  /// the first settings that failed so, until they have been tried again.
  ConstSpan unfairly_failed() const;
  /// Drops those failures if the same settings have now worked, and says whether it did.
  bool pardon();
  void forget(std::int64_t id);
  void clear() { all_ = {}; }

  /// In the order of their first readings.
  std::vector<Site> sites() const;
  /// Of all that there have been.
  double count() const { return count_; }
  double closed() const { return closed_; }

  void archive(Archive& archive);

 private:
  struct Reading {
    std::int64_t id = -1;
    double ticket = 0, loss = 0;
    Fate fate = Fate::kOpen;
    bool legal = true;
    Vector settings, point, excesses;
    std::int32_t worker = kNoWorker;
    double offset = 0;
  };

  /// The first of two or more failures before any result, and its next try; or the end for each.
  std::pair<std::size_t, std::size_t> false_start() const;
  Reading& add(ConstSpan settings);
  void thin();

  const Space* space_;
  std::vector<Limit> limits_;
  std::vector<Reading> all_;
  double count_ = 0, closed_ = 0;
};

}  // namespace rotund::hybrid
