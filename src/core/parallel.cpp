#include "core/parallel.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <future>
#include <mutex>

#include "core/interrupt.hpp"
#include "core/refuse.hpp"

namespace rotund {

void run_watched(const Progress& progress, const std::function<void(Watch&)>& job) {
  Watch watch;
  if (!progress) return job(watch);
  auto running = std::async(std::launch::async, [&] {
    const Interruptible stoppable([&] { watch.throw_if_stopped(); },
                                  Interruptible::During::kAllWork);
    job(watch);
  });
  try {
    while (running.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      if (!progress(std::min(watch.done(), 1.0))) throw Cancelled();
    }
  } catch (...) {
    watch.stop();
    running.wait();
    throw;
  }
  running.get();
}

int usable_threads(int requested) {
  if (requested < 0) refuse("threads={} must be positive, or 0 for all cores", requested);
  const int cores = tbb::info::default_concurrency();
  return requested == 0 ? cores : std::min(requested, cores);
}

void parallel_in_order(std::size_t count, int threads, Watch& watch,
                       const std::function<std::function<void()>(std::size_t)>& task) {
  threads = usable_threads(threads);
  if (threads == 1 || count == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index)();
    return;
  }
  // oneTBB would keep whichever exception reaches it first, which may be another task's Cancelled.
  std::exception_ptr failure;
  std::once_flag failed;
  const auto guarded = [&](const auto& step) {
    try {
      watch.throw_if_stopped();
      step();
      return true;
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
      watch.stop();
      return false;
    }
  };
  using Step = std::function<void()>;
  std::size_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count || !guarded([] {})) flow.stop();
    return next++;
  };
  const auto work = [&](std::size_t index) {
    Step publish;
    guarded([&] { publish = task(index); });
    return publish;
  };
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(
        4 * static_cast<std::size_t>(threads),
        tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
            tbb::make_filter<std::size_t, Step>(tbb::filter_mode::parallel, work) &
            tbb::make_filter<Step, void>(tbb::filter_mode::serial_in_order,
                                         [&](const Step& publish) { guarded(publish); }));
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rotund
