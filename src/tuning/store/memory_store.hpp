#pragma once

#include <deque>
#include <mutex>

#include "tuning/engine/store.hpp"

namespace rotund {

/// Nine bytes an ask, so that a repeated tell is always known, and the receipts of open asks.
class MemoryStore final : public Store {
 public:
  /// Undoing means saving the state before every write, which would cost a built-in learner more
  /// than its step. Without it, work must throw before it changes anything or not at all.
  explicit MemoryStore(bool undoes) : undoes_(undoes) {}

  void transact(Access access, const Fields& state, const Work& work) override;

  std::int64_t size() override { return std::ssize(fates_); }
  void add(const Trial& trial) override;
  Trial find(std::int64_t id) override;
  void close(std::int64_t id, Fate fate, const Result* result) override;
  void visit(std::int64_t first, std::int64_t count, const Visitor& visitor) override;
  void claim(std::int64_t id) override { claimed_.push_back(id); }
  std::vector<Claim> claims() override;

  void archive(Archive& archive);

 private:
  struct Slot {
    double asked_at = 0;
    Receipt receipt;
  };

  void undoably(const Fields& state, const Work& work);
  /// Returns the slot's number.
  double fill_slot(double asked_at, const Receipt& receipt);
  void free_slot(double number);

  std::mutex mutex_;
  std::vector<Fate> fates_;
  /// A closed ask's loss, or an open ask's slot.
  std::deque<double> values_;
  /// Slot 0 stays empty, and serves every ask that has nothing to keep.
  std::vector<Slot> slots_{1};
  std::vector<std::size_t> free_slots_;
  std::vector<std::int64_t> claimed_;
  Result found_;

  bool undoes_;
  /// The asks that this transaction has closed, as they were.
  std::vector<std::pair<std::size_t, Slot>> reopenable_;
};

}  // namespace rotund
