#pragma once

#include <functional>
#include <string>
#include <vector>

namespace rotund::bench {

/// The least wall time of a few repeats, which is the one least disturbed by other work.
double seconds(const std::function<void()>& work, int repeats = 3);

/// Keeps the compiler from dropping a computation.
void keep(double value);

struct Finished {
  std::string output;
  double seconds, peak_megabytes;
};
Finished run_program(std::vector<std::string> arguments);

void bench_bmd();
void bench_scale();
void bench_table();
void bench_ellipsoid();
void bench_schatten();
void bench_threads();
void bench_study();
void bench_durable();
void bench_untold();
void bench_hybrid();

}  // namespace rotund::bench
