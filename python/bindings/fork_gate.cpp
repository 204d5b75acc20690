#include "fork_gate.hpp"

#include <chrono>
#include <thread>

#include "gil.hpp"

namespace rotund::python {
namespace {

// The GIL guards these.
int calls = 0, forks_due = 0;
thread_local int own_calls = 0, own_forks = 0;

void let_others_run() {
  const WithoutGil released;
  std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void before_fork() {
  ++forks_due;
  ++own_forks;
  while (calls > own_calls) let_others_run();
}

}  // namespace

void guard_forks() {
  using nb::arg;
  const auto in_parent = [] {
    --forks_due;
    --own_forks;
  };
  const auto in_child = [] { forks_due = own_forks = 0; };
  nb::module_::import_("os").attr("register_at_fork")(
      arg("before") = nb::cpp_function(before_fork),
      arg("after_in_parent") = nb::cpp_function(in_parent),
      arg("after_in_child") = nb::cpp_function(in_child));
}

StudyCall::StudyCall() {
  while (forks_due > 0 && own_calls == 0 && own_forks == 0) let_others_run();
  ++calls;
  ++own_calls;
}

StudyCall::~StudyCall() {
  --calls;
  --own_calls;
}

}  // namespace rotund::python
