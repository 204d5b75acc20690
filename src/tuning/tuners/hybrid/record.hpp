#pragma once

#include "tuning/space/space.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund::hybrid {

/// The best result seen, and whether it can be believed. It asks for the best settings again from
/// time to time, and one different answer shows that the losses are noisy.
class Record {
 public:
  struct Entry {
    std::int64_t id = -1;
    double loss = 0;
    Vector settings;

    void archive(Archive& archive);
  };

  explicit Record(const Space& space) : space_(space) {}

  void observe(const Trial& trial, double loss, bool own);
  void forget(std::int64_t id);
  /// Settings to ask for again, or none.
  ConstSpan take_repeat();

  /// Null until there is one.
  const Entry* best() const { return best_.id >= 0 ? &best_ : nullptr; }
  bool noisy() const { return differed_[0] >= 0; }
  /// A repeat has given the same loss, and none another.
  bool exact() const { return !noisy() && agreements_ > 0; }
  void archive(Archive& archive);

 private:
  const Space& space_;
  Entry best_, repeated_;
  /// The two trials that showed noise.
  std::array<std::int64_t, 2> differed_{-1, -1};
  double results_ = 0, ties_ = 0, agreements_ = 0, repeats_ = 0, last_repeat_ = 0;
};

}  // namespace rotund::hybrid
