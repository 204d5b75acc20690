#include "tuning/store/memory_store.hpp"

#include <algorithm>

namespace rotund {

void MemoryStore::transact(Access access, const Fields& state, const Work& work) {
  const std::scoped_lock lock(mutex_);
  undoes_&& access == Access::kWrite ? undoably(state, work) : work();
}

void MemoryStore::undoably(const Fields& state, const Work& work) {
  Archive before;
  state(before);
  const std::size_t count = fates_.size();
  const std::vector<std::int64_t> claimed = claimed_;
  reopenable_.clear();
  try {
    work();
  } catch (...) {
    for (const auto& [index, slot] : reopenable_) {
      fates_[index] = Fate::kOpen;
      values_[index] = fill_slot(slot.asked_at, slot.receipt);
    }
    for (; fates_.size() > count; fates_.pop_back(), values_.pop_back()) free_slot(values_.back());
    claimed_ = claimed;
    const std::string bytes = before.take();
    Archive restoring(bytes);
    state(restoring);
    throw;
  }
}

double MemoryStore::fill_slot(double asked_at, const Receipt& receipt) {
  if (asked_at == 0 && receipt.empty()) return 0;
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  const std::size_t number = free_slots_.back();
  free_slots_.pop_back();
  slots_[number].asked_at = asked_at;
  slots_[number].receipt = receipt;  // slots go round, so nothing is allocated
  return static_cast<double>(number);
}

void MemoryStore::free_slot(double number) {
  if (number != 0) free_slots_.push_back(static_cast<std::size_t>(number));
}

void MemoryStore::add(const Trial& trial) {
  values_.push_back(fill_slot(trial.asked_at, *trial.receipt));
  fates_.push_back(Fate::kOpen);
}

Trial MemoryStore::find(std::int64_t id) {
  const Fate fate = fates_[static_cast<std::size_t>(id)];
  const double value = values_[static_cast<std::size_t>(id)];
  if (fate != Fate::kOpen) {
    found_.loss = value;
    return {.id = id, .fate = fate, .result = fate == Fate::kTold ? &found_ : nullptr};
  }
  const Slot& slot = slots_[static_cast<std::size_t>(value)];
  return {.id = id, .asked_at = slot.asked_at, .receipt = &slot.receipt};
}

void MemoryStore::close(std::int64_t id, Fate fate, const Result* result) {
  const auto index = static_cast<std::size_t>(id);
  double& value = values_[index];
  if (undoes_) reopenable_.emplace_back(index, slots_[static_cast<std::size_t>(value)]);
  free_slot(value);
  value = result != nullptr ? result->loss : 0;
  fates_[index] = fate;
}

void MemoryStore::visit(std::int64_t first, std::int64_t count, const Visitor& visitor) {
  for (std::int64_t id = first; id < std::min(first + count, size()); ++id) visitor(find(id));
}

std::vector<Claim> MemoryStore::claims() {
  std::erase_if(claimed_, [this](std::int64_t id) { return find(id).fate != Fate::kOpen; });
  std::vector<Claim> all;
  all.reserve(claimed_.size());
  for (const std::int64_t id : claimed_) all.push_back({id, true});
  return all;
}

void MemoryStore::archive(Archive& archive) {
  const std::size_t count = archive.count(fates_.size(), 9);
  Slot loaded;
  for (std::size_t index = 0; index < count; ++index) {
    auto fate = static_cast<std::uint8_t>(archive.loading() ? Fate::kOpen : fates_[index]);
    archive(fate);
    Archive::require(fate <= static_cast<std::uint8_t>(Fate::kExpired));
    if (archive.loading()) {
      fates_.push_back(static_cast<Fate>(fate));
      values_.push_back(0);
    }
    if (fates_[index] != Fate::kOpen) {
      archive(values_[index]);
      continue;
    }
    Slot& slot = archive.loading() ? loaded : slots_[static_cast<std::size_t>(values_[index])];
    archive(slot.asked_at);
    archive.resizable(slot.receipt);
    if (archive.loading()) values_[index] = fill_slot(slot.asked_at, slot.receipt);
  }
}

}  // namespace rotund
