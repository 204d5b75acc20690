#include "tuning/engine/tickets.hpp"

namespace rotund {

void MemoryBook::add(std::int64_t /*id*/, double time, bool /*explore*/, ConstSpan /*action*/,
                     Receipt& receipt) {
  std::size_t slot = 0;
  if (time != 0 || !receipt.empty()) {
    if (free_slots_.empty()) {
      free_slots_.push_back(slots_.size());
      slots_.emplace_back();
    }
    slot = free_slots_.back();
    free_slots_.pop_back();
    slots_[slot].asked_at = time;
    slots_[slot].receipt.swap(receipt);  // buffers go round, so nothing is allocated
  }
  values_.push_back(static_cast<double>(slot));
  fates_.push_back(Fate::kOpen);
}

Ticket MemoryBook::find(std::int64_t id) {
  const auto index = static_cast<std::size_t>(id);
  if (fates_[index] != Fate::kOpen) return {.fate = fates_[index], .loss = values_[index]};
  const Slot& slot = slots_[static_cast<std::size_t>(values_[index])];
  return {.asked_at = slot.asked_at, .receipt = &slot.receipt};
}

void MemoryBook::close(std::int64_t id, Fate fate, double loss) {
  double& value = values_[static_cast<std::size_t>(id)];
  if (value != 0) free_slots_.push_back(static_cast<std::size_t>(value));
  value = loss;
  fates_[static_cast<std::size_t>(id)] = fate;
}

void MemoryBook::archive(Archive& archive) {
  const std::size_t count = archive.count(size(), 9);
  Receipt receipt;
  for (std::int64_t id = 0; id < static_cast<std::int64_t>(count); ++id) {
    Ticket ticket = archive.loading() ? Ticket() : find(id);
    auto fate = static_cast<std::uint8_t>(ticket.fate);
    archive(fate);
    Archive::require(fate <= static_cast<std::uint8_t>(Fate::kExpired));
    const bool open = static_cast<Fate>(fate) == Fate::kOpen;
    archive(open ? ticket.asked_at : ticket.loss);
    receipt.clear();
    if (ticket.receipt != nullptr) receipt = *ticket.receipt;
    if (open) archive.resizable(receipt);
    if (!archive.loading()) continue;
    add(id, ticket.asked_at, false, {}, receipt);
    if (!open) close(id, static_cast<Fate>(fate), ticket.loss);
  }
}

void DeferredBook::add(std::int64_t id, double time, bool /*explore*/, ConstSpan /*action*/,
                       Receipt& receipt) {
  added_.push_back({id, time, receipt});
}

Ticket DeferredBook::find(std::int64_t id) {
  const auto closed = closed_.find(id);
  return closed != closed_.end() ? closed->second : book_.find(id);
}

void DeferredBook::close(std::int64_t id, Fate fate, double loss) {
  closed_[id] = {.fate = fate, .loss = loss};
}

void DeferredBook::commit() {
  for (const auto& [id, ticket] : closed_) book_.close(id, ticket.fate, ticket.loss);
  for (Added& ask : added_) book_.add(ask.id, ask.time, false, {}, ask.receipt);
  discard();
}

void DeferredBook::discard() {
  added_.clear();
  closed_.clear();
}

}  // namespace rotund
