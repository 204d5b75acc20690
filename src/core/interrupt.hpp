#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <thread>

// How work that has no `Progress` of its own still answers Ctrl-C.
namespace rotund {

/// While it lives, this thread calls `check` now and then, and stops if that throws.
class Interruptible {
 public:
  /// A learner's step must not stop halfway, so a study's calls may stop only while they wait.
  enum class During : std::uint8_t { kWaits, kAllWork };

  /// An empty `check` shields the thread from an outer one.
  Interruptible(std::function<void()> check, During during);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  static void check_waiting();
  /// For long loops.
  static void check_working();
  static bool may_stop_work();

 private:
  std::function<void()> check_;
  During during_;
  Interruptible* outer_;
};

/// For a long call that cannot check by itself. If interrupted, `work` runs on unheeded on a thread
/// of its own, so it must own all that it uses.
template <class Work>
auto abandonable(Work work) {
  if (!Interruptible::may_stop_work()) return work();
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    Interruptible::check_working();
  return result.get();
}

}  // namespace rotund
