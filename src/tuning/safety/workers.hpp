#pragma once

#include <map>

#include "tuning/safety/forecast.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund {

/// The steady offset of each worker's losses. A worker's first result sets it, and later ones move
/// it as far as they show that to be wrong.
class Workers {
 public:
  /// Enrols a new name, if there is room.
  std::int32_t number_of(const std::string& name);
  /// Whether the next ask is this worker's first, which it then notes.
  bool first_ask(std::int32_t worker);
  /// Today's settings were measured so lately that a newcomer's result there compares with theirs.
  bool today_is_fresh() const;

  /// Returns the offset that was known before, or NaN.
  double observe(std::int32_t worker, Origin origin, double loss);
  double offset(std::int32_t worker) const { return worker == kNoWorker ? 0 : at(worker).offset(); }
  /// Over the results so far.
  double mean_offset() const;

  std::size_t size() const { return all_.size(); }
  /// Those that have given one result and no more.
  std::size_t strangers() const;
  std::string name(std::int32_t worker) const { return worker == kNoWorker ? "" : at(worker).name; }
  void archive(Archive& archive);

 private:
  struct Worker {
    std::string name;
    bool asked = false;
    double results = 0;
    /// By its first result, and by the others, with the standard error of that.
    double first = 0, later = 0, error = 0;

    double offset() const;
    void learn(double seen, double scale);
    void archive(Archive& archive) { archive(name, asked, results, first, later, error); }
  };

  const Worker& at(std::int32_t worker) const { return all_[stored_index(worker, all_.size())]; }

  std::vector<Worker> all_;
  std::map<std::string, std::int32_t> numbers_;
  /// Of the losses less their offsets: at today's settings, at those on trial, and at the others.
  std::array<Forecast, 3> levels_;
  double since_today_ = 0;
};

}  // namespace rotund
