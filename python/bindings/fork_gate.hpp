#pragma once

#include <nanobind/nanobind.h>

namespace rotund::python {

/// Makes a fork wait for the calls that other threads have under way on studies, whose locks would
/// stay held in the child for ever.
void guard_forks();

/// Marks such a call. It is made and destroyed with the GIL, and waits while a fork is due.
class StudyCall {
 public:
  StudyCall();
  StudyCall(const StudyCall&) = delete;
  StudyCall& operator=(const StudyCall&) = delete;
  ~StudyCall();
};

}  // namespace rotund::python
