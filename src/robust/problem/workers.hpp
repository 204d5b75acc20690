#pragma once

#include <algorithm>

#include "core/parallel.hpp"

namespace rotund::robust {

/// Shares ranges of rows among threads. The ranges depend on the data alone and their results are
/// merged in order, so the thread count cannot change a result.
struct Workers {
  /// Rows that are worth a task when each costs a few instructions.
  static constexpr std::size_t kLightBlock = 1 << 16;

  int threads;
  Watch* watch;

  /// Calls `merge(task(first, count))` for each block of `total` items.
  template <class Task, class Merge>
  void reduce(std::size_t total, std::size_t block, const Task& task, const Merge& merge) const {
    watch->throw_if_stopped();
    if (total <= block) return merge(task(0, total));
    parallel_in_order((total + block - 1) / block, threads, *watch, [&](std::size_t index) {
      watch->throw_if_stopped();
      const std::size_t first = index * block;
      return [&merge, part = task(first, std::min(block, total - first))] { merge(part); };
    });
  }

  template <class Task>
  double sum(std::size_t total, const Task& task) const {
    double all = 0;
    reduce(total, kLightBlock, task, [&](double part) { all += part; });
    return all;
  }

  template <class Task>
  void each(std::size_t total, std::size_t block, const Task& task) const {
    const auto run = [&](std::size_t first, std::size_t count) {
      task(first, count);
      return true;
    };
    reduce(total, block, run, [](bool) {});
  }
};

}  // namespace rotund::robust
