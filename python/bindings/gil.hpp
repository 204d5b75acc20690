#pragma once

#include <nanobind/nanobind.h>

#include "core/interrupt.hpp"
#include "rotund/core/progress.hpp"

// Python ends a daemon thread that wants the GIL during shutdown by unwinding it, which aborts the
// process at the first destructor. These stand in for nanobind's guards, and let such a thread
// sleep.
namespace rotund::python {

namespace nb = nanobind;

/// For a thread that holds the GIL.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

/// For any thread, whether it holds the GIL or not.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  /// Python code that the work calls handles signals by itself.
  Interruptible shield_{nullptr, Interruptible::During::kWaits};
  bool resumed_ = false, attached_ = false;
};

/// Runs Python's signal handlers, at most 20 times a second, and throws what they raise.
std::function<void()> signal_check();

template <class Work>
auto without_gil(const Work& work, Interruptible::During during = Interruptible::During::kAllWork) {
  const WithoutGil released;
  const Interruptible stoppable(signal_check(), during);
  return work();
}

/// Calls Python code from within a job. The caller holds the GIL.
nb::object call(nb::handle function, nb::handle argument);

/// Runs Python's signal handlers and then `report(share)`; what they raise stops the job.
/// `report` must outlive the result.
Progress progress_to(nb::handle report);

}  // namespace rotund::python
