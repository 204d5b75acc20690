#include "robust/solvers/solve.hpp"

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "robust/solvers/descent.hpp"
#include "robust/solvers/perceptron.hpp"
#include "robust/solvers/sgd.hpp"

namespace rotund::robust {
namespace {

constexpr std::string_view kPassesHelp = "give up after reading the rows this many times";

SolverEntry descent_entry(std::string_view name, std::string_view summary, Curvature method) {
  const SolverRun run = [method](const Problem& problem, const Random& random,
                                 Certificate& certificate) {
    if (method == Curvature::kNewton && problem.size() - 1 > limits::kDenseDimension) {
      refuse("newton takes at most {} features, not {}; use auto or lbfgs", limits::kDenseDimension,
             problem.size() - 1);
    }
    return descend(problem, method, random, certificate) == Curvature::kNewton ? "newton" : "lbfgs";
  };
  return {{name, summary, {{"passes", "100000", kPassesHelp}}},
          [run](const Arguments&) -> const SolverRun& { return run; }};
}

SolverEntry sampling_entry(Kind kind, SamplerFactory make) {
  kind.keys = {{"passes", "100", kPassesHelp},
               {"step", "1", "multiplies the model's step size, which adapts to the data"}};
  const std::string_view name = kind.name;
  return {std::move(kind), [name, make](const Arguments& arguments) -> SolverRun {
            arguments.number("passes", Range::at_least(10));  // the certificate takes six
            const double boost = arguments.number("step", {1e-6, 100});
            return [=](const Problem& problem, const Random& random, Certificate& certificate) {
              const SamplerPtr sampler =
                  make(problem.formulation().ambiguity, problem.rows(), random);
              train_by_sampling(problem, *sampler, boost, certificate);
              return std::string(name);
            };
          }};
}

std::vector<SolverEntry> list_solvers() {
  std::vector<SolverEntry> kinds{
      descent_entry("auto", "newton for narrow data and lbfgs for wide, whichever costs less.",
                    Curvature::kCheaper),
      descent_entry("newton", "Newton's method on the smoothed objective.", Curvature::kNewton),
      descent_entry("lbfgs", "L-BFGS on the smoothed objective.", Curvature::kLbfgs)};
  for (const SamplerEntry& sampler : sampler_kinds()) {
    if (sampler.kind.name != "auto") kinds.push_back(sampling_entry(sampler.kind, sampler.make));
  }
  kinds.push_back(sampling_entry(
      {"sgd", "Stochastic gradient steps on evenly drawn rows, weighed by their losses.", {}},
      make_even_sampler));
  kinds.push_back({{"perceptron",
                    "The sublinear perceptron, for the hinge loss on the simplex.",
                    {{"passes", "1000", kPassesHelp}},
                    "Clarkson, Hazan and Woodruff 2012"},
                   [](const Arguments&) -> SolverRun {
                     return [](const Problem& problem, const Random& random, Certificate& proof) {
                       train_perceptron(problem, random, proof);
                       return "perceptron";
                     };
                   }});
  return kinds;
}

/// Offers the best model with its weights taken away. True if that is about as good.
bool is_constant(const Problem& problem, Certificate& certificate) {
  Vector constant(problem.size());
  constant.back() = certificate.model().back();
  const double objective =
      certificate.offer_model(constant, Vector(problem.rows(), constant.back()));
  const double slack = std::min(certificate.tolerance(), 1e-5 * certificate.objective());
  return std::min(objective, certificate.baseline_objective()) <= certificate.objective() + slack;
}

}  // namespace

const std::vector<SolverEntry>& solver_kinds() {
  static const std::vector<SolverEntry> kinds = list_solvers();
  return kinds;
}

Solver make_solver(std::string_view spec) {
  const Spec parsed(spec);
  const SolverEntry& entry = find_kind(solver_kinds(), parsed.kind(), "solver");
  const Arguments arguments(parsed, entry.kind);
  return {entry.plan(arguments), arguments.number("passes", {1, 1e9})};
}

Solution solve(const Problem& problem, const Solver& solver, std::optional<double> tolerance,
               std::uint64_t seed) {
  const Random random(seed);
  Certificate certificate(problem,
                          {.tolerance = tolerance, .passes = solver.passes, .watched = true});
  Solution solution{.method = solver.run(problem, random, certificate)};
  solution.constant = is_constant(problem, certificate);
  certificate.checkpoint(certificate.objective(), certificate.gap());
  solution.weights = certificate.model();
  solution.weights.pop_back();
  solution.intercept = problem.intercept(certificate.model());
  solution.objective = certificate.objective();
  solution.gap = certificate.gap();
  solution.tolerance = certificate.tolerance();
  solution.passes = certificate.passes();
  solution.out_of_passes = certificate.passes_left() < 0.1 * solver.passes + 6;
  solution.row_weights = certificate.weights();
  scale(1 / static_cast<double>(problem.rows()), solution.row_weights, solution.row_weights);
  solution.history = certificate.history();
  if (solution.constant && problem.loss().classifies()) {
    solution.collapse = find_collapse(problem, random);
  }
  return solution;
}

}  // namespace rotund::robust
