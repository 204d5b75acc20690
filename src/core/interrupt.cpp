#include "core/interrupt.hpp"

#include <utility>

namespace rotund {
namespace {

thread_local Interruptible* innermost = nullptr;

}  // namespace

Interruptible::Interruptible(std::function<void()> check, During during)
    : check_(std::move(check)), during_(during), outer_(std::exchange(innermost, this)) {}

Interruptible::~Interruptible() { innermost = outer_; }

void Interruptible::check_waiting() {
  if (innermost != nullptr && innermost->check_) innermost->check_();
}

void Interruptible::check_working() {
  if (may_stop_work()) innermost->check_();
}

bool Interruptible::may_stop_work() {
  return innermost != nullptr && innermost->check_ && innermost->during_ == During::kAllWork;
}

}  // namespace rotund
