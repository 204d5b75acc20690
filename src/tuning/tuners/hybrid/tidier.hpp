#pragma once

#include <algorithm>
#include <functional>

#include "tuning/tuners/hybrid/record.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund::hybrid {

/// Without noise, finds the parameters that do nothing: now and then it asks for the best settings
/// with the likeliest of them back at today's values, and sees whether the loss is the same.
class Tidier {
 public:
  /// As `ModelSearch::returns`.
  using Returns = std::function<Vector(ConstSpan)>;

  explicit Tidier(const Space& space)
      : space_(space), idle_(space.size()), standing_(space.size()) {}

  /// Settings to ask for, or none. Without `returns`, only the known ones go back.
  ConstSpan propose(const Outlook& outlook, const Record::Entry& best, const Returns& returns);
  void observe(const Trial& trial, double loss, bool kept_guards);
  const std::vector<bool>& idle() const { return idle_; }
  bool knows_any() const { return std::ranges::find(standing_, kIdle) != standing_.end(); }
  void archive(Archive& archive);

 private:
  enum Standing : std::uint8_t { kUnknown, kOnTrial, kIdle, kNeeded };

  void mark_idle();

  const Space& space_;
  std::vector<bool> idle_;
  std::vector<Standing> standing_;
  Vector asked_;
  /// `most_` go on trial at once. It halves when they fail together.
  double expected_ = 0, asks_ = 0, due_ = 12, most_ = 64;
};

}  // namespace rotund::hybrid
