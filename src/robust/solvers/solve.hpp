#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "robust/solvers/certificate.hpp"
#include "robust/solvers/collapse.hpp"

namespace rotund::robust {

/// Runs a solver, and returns the name of the method that it came to.
using SolverRun = std::function<std::string(const Problem&, const Random&, Certificate&)>;

struct SolverEntry {
  Kind kind;
  std::function<SolverRun(const Arguments&)> plan;
};
const std::vector<SolverEntry>& solver_kinds();

struct Solver {
  SolverRun run;
  double passes = 0;
};
Solver make_solver(std::string_view spec);

struct Solution {
  /// In the units of the features as given.
  Vector weights;
  double intercept = 0;
  double objective = 0, gap = 0, tolerance = 0, passes = 0;
  /// One for each row, adding up to 1.
  Vector row_weights;
  std::string method;
  /// The passes ran out, as opposed to the digits.
  bool out_of_passes = false;
  /// A model without weights is as good, to within the tolerance.
  bool constant = false;
  std::optional<Collapse> collapse;
  std::vector<Checkpoint> history;
};

/// Without a tolerance, the gap to reach is a millionth of the objective.
Solution solve(const Problem& problem, const Solver& solver, std::optional<double> tolerance,
               std::uint64_t seed);

}  // namespace rotund::robust
