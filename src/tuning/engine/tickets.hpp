#pragma once

#include <deque>
#include <map>

#include "learners/learner.hpp"

namespace rotund {

/// Stored as these numbers.
enum class Fate : std::uint8_t { kOpen = 0, kTold = 1, kAbandoned = 2, kExpired = 3 };

struct Ticket {
  Fate fate = Fate::kOpen;
  /// Once it is told.
  double loss = 0;
  /// While it is open: seconds since 1970, or 0 if the time is not kept.
  double asked_at = 0;
  /// While it is open. Valid until the book's next call.
  const Receipt* receipt = nullptr;
};

/// Where a study keeps its asks. Ids are added in order from 0, and only those are looked up.
class TicketBook {
 public:
  virtual ~TicketBook() = default;

  /// May take the receipt's contents.
  virtual void add(std::int64_t id, double time, bool explore, ConstSpan action,
                   Receipt& receipt) = 0;
  virtual Ticket find(std::int64_t id) = 0;
  virtual void close(std::int64_t id, Fate fate, double loss) = 0;
};

/// Nine bytes an ask, so that a repeated tell is always known, and the receipts of open asks.
class MemoryBook final : public TicketBook {
 public:
  void add(std::int64_t id, double time, bool explore, ConstSpan action, Receipt& receipt) override;
  Ticket find(std::int64_t id) override;
  void close(std::int64_t id, Fate fate, double loss) override;

  std::size_t size() const { return fates_.size(); }
  void archive(Archive& archive);

 private:
  struct Slot {
    double asked_at = 0;
    Receipt receipt;
  };

  std::vector<Fate> fates_;
  /// A closed ask's loss, or an open ask's slot.
  std::deque<double> values_;
  /// Slot 0 stays empty, and serves every ask that has nothing to keep.
  std::vector<Slot> slots_{1};
  std::vector<std::size_t> free_slots_;
};

/// Holds changes back from another book, so that a call that fails halfway leaves none.
/// Added asks cannot be looked up until they are committed.
class DeferredBook final : public TicketBook {
 public:
  explicit DeferredBook(MemoryBook& book) : book_(book) {}

  void add(std::int64_t id, double time, bool explore, ConstSpan action, Receipt& receipt) override;
  Ticket find(std::int64_t id) override;
  void close(std::int64_t id, Fate fate, double loss) override;

  void commit();
  void discard();

 private:
  struct Added {
    std::int64_t id;
    double time;
    Receipt receipt;
  };

  MemoryBook& book_;
  std::vector<Added> added_;
  std::map<std::int64_t, Ticket> closed_;
};

}  // namespace rotund
