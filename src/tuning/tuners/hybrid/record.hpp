#pragma once

#include "tuning/space/space.hpp"
#include "tuning/tuners/guard_limits.hpp"
#include "tuning/tuners/trial.hpp"

namespace rotund::hybrid {

/// The best result seen, and whether it can be believed. It asks for the best settings again from
/// time to time, and one different answer shows that the losses are noisy.
class Record {
 public:
  struct Entry {
    std::int64_t id = -1;
    double loss = 0;
    Vector settings, guards;

    void archive(Archive& archive);
  };

  Record(const Space& space, std::vector<Limit> limits)
      : space_(space), limits_(std::move(limits)), events_(limits_.size(), 1) {}

  void observe(const Trial& trial, double loss, bool own);
  void forget(std::int64_t id);
  /// Settings to ask for again, or none.
  ConstSpan take_repeat();

  /// Of those that break the guards least. Null until there is one.
  const Entry* best() const { return best_.id >= 0 ? &best_ : nullptr; }
  bool noisy() const { return differed_[0] >= 0 || std::ranges::find(events_, 1) != events_.end(); }
  /// A repeat has given the same loss, and none another.
  bool exact() const { return !noisy() && agreements_ > 0; }
  /// Chance cannot well explain that.
  bool surely_exact() const {
    return exact() && !has_many_ties() && (agreements_ > 1 || results_ < 20);
  }
  void archive(Archive& archive);

 private:
  bool has_many_ties() const { return repeats_ < std::min(ties_, 10.0) && ties_ > results_ / 6; }
  std::size_t count_moved(ConstSpan settings) const;

  const Space& space_;
  std::vector<Limit> limits_;
  /// For each limit, whether all its values so far may count events, whose repeats agree by chance.
  std::vector<std::uint8_t> events_;
  Entry best_, repeated_;
  /// The two trials that showed noise.
  std::array<std::int64_t, 2> differed_{-1, -1};
  double results_ = 0, ties_ = 0, agreements_ = 0, repeats_ = 0, last_repeat_ = 0;
};

}  // namespace rotund::hybrid
