#include "rotund/services/fit.hpp"

#include <set>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "robust/dataset.hpp"
#include "robust/model_checks.hpp"
#include "robust/solvers/solve.hpp"

namespace rotund {
namespace {

robust::Intercept intercept_named(std::string_view name) {
  if (same_name(name, "free")) return robust::Intercept::kFree;
  if (same_name(name, "penalized")) return robust::Intercept::kPenalized;
  if (same_name(name, "none")) return robust::Intercept::kNone;
  refuse_kind("intercept", name, {"free", "penalized", "none"});
}

robust::Formulation formulation_of(const FitOptions& options) {
  if (options.l2 == 0)
    refuse("l2=0 leaves the fit without a certificate; use a small one, such as 1e-8");
  return {robust::Loss::named(options.loss), robust::make_ambiguity(options.ambiguity),
          Range{1e-30, 1e30}.check("l2", options.l2), intercept_named(options.intercept),
          options.standardize};
}

/// Turns the targets into -1 and 1, and returns their labels in that order.
std::vector<std::string> encode_classes(Dataset& dataset) {
  constexpr std::size_t kMostShown = 6;
  std::vector<double> found;
  for (const double target : dataset.targets) {
    if (std::ranges::find(found, target) == found.end()) found.push_back(target);
    if (found.size() > kMostShown) break;
  }
  std::ranges::sort(found, [&](double a, double b) {
    return dataset.levels.empty() ? a < b : dataset.label(a) < dataset.label(b);
  });
  std::vector<std::string> classes(found.size());
  std::ranges::transform(found, classes.begin(),
                         [&](double target) { return dataset.label(target); });
  if (found.size() == 1) {
    refuse("{} has one class only, '{}'; a classifier needs rows of two", dataset.name,
           excerpt(classes[0]));
  }
  if (found.size() > 2) {
    refuse(
        "{} has more than two classes ({}{}); merge them into two, or use the squared loss for a "
        "quantity",
        dataset.name, excerpt(joined(classes), 200), found.size() > kMostShown ? ", ..." : "");
  }
  for (double& target : dataset.targets) target = target == found[1] ? 1 : -1;
  return classes;
}

/// Names that cannot tell the columns apart are no use to `predict`.
std::vector<std::string> usable_names(std::vector<std::string> names) {
  const std::set<std::string_view> distinct(names.begin(), names.end());
  if (distinct.size() < names.size() || distinct.contains("")) return {};
  return names;
}

std::string shortfall_warning(const robust::Solution& solution) {
  std::string remedy =
      "rounding limits it here, so standardize the features, or raise l2 or the tolerance";
  if (solution.out_of_passes) {
    const bool descent = solution.method == "newton" || solution.method == "lbfgs";
    remedy = fmt::format("allow more with {}:passes=N, or {}", solution.method,
                         descent ? "raise l2 or the tolerance" : "use the solver auto");
  }
  return fmt::format(
      "{} stopped short after {} passes: the gap is {:.2g}, above the tolerance of {:.2g}; {}",
      solution.method, readable(solution.passes), solution.gap, solution.tolerance, remedy);
}

std::string collapse_warning(const robust::Collapse& collapse, const robust::Ambiguity& set) {
  const bool rho = collapse.key == "rho";
  if ((rho ? collapse.threshold : 1 - collapse.threshold) < 1e-9) {
    return "collapse: the optimum has all weights 0 for every ambiguity set, because no linear "
           "score tells the classes apart";
  }
  return fmt::format(
      "collapse: with {} the exact optimum has all weights 0, as it has for every {}{} {} {:.4g}; "
      "choose a {}",
      set.spec, set.is_simplex() ? "cvar with " : "", collapse.key,
      rho ? ">=" : "<=", collapse.threshold, rho ? "smaller rho" : "larger alpha");
}

void add_warnings(const robust::Solution& solution, const robust::Ambiguity& set,
                  FitSummary& summary) {
  if (solution.collapse && solution.collapse->past) {
    summary.collapse = {solution.collapse->key, solution.collapse->threshold};
    summary.warnings.push_back(collapse_warning(*solution.collapse, set));
  } else if (solution.constant && summary.converged()) {
    summary.warnings.emplace_back(
        "the model is no better than a constant; lower l2 or the robustness, or standardize the "
        "features");
  }
  if (!summary.converged()) summary.warnings.push_back(shortfall_warning(solution));
}

}  // namespace

FitSummary fit(const FitOptions& options) {
  const robust::Formulation formulation = formulation_of(options);
  const robust::Solver solver = robust::make_solver(options.solver);
  if (options.tolerance) Range::above(0).check("tolerance", *options.tolerance);
  const int threads = usable_threads(options.threads);
  const DataSource& data = options.data;
  if (!data.features && data.reading.target.empty() && !holds_libsvm(data)) {
    refuse_with({{" with ", "target"}, {", or say ", "format", "libsvm"}},
                "name the column of {} to predict", data.path.string());
  }

  Dataset dataset;
  run_watched(options.progress, [&](Watch&) { dataset = load_dataset(data); });
  if (dataset.targets.empty()) refuse("{} has no targets; give one for each row", dataset.name);
  FitSummary summary{.model = {.loss = std::string(formulation.loss.name()),
                               .features = usable_names(std::move(dataset.feature_names)),
                               .first_index = dataset.first_index},
                     .skipped_rows = dataset.skipped_rows};
  if (formulation.loss.classifies()) {
    summary.model.classes = encode_classes(dataset);
  } else if (!dataset.levels.empty()) {
    refuse(
        "{}: the squared loss needs numbers as targets, not '{}'; use logistic or hinge for labels",
        dataset.name, excerpt(dataset.levels.front()));
  }

  check_model_names(summary.model, dataset.name);

  // Hashed features leave most columns empty, and the weight of such a column is 0.
  std::vector<std::size_t> kept;
  const robust::FeaturesPtr narrow = dataset.features->narrowed(kept);
  robust::Solution solution;
  run_watched(options.progress, [&](Watch& watch) {
    const robust::Problem problem(narrow ? narrow : dataset.features, std::move(dataset.targets),
                                  formulation, {threads, &watch});
    solution = robust::solve(problem, solver, options.tolerance, options.seed);
  });
  summary.model.weights.resize(dataset.features->columns());
  for (std::size_t j = 0; j < solution.weights.size(); ++j) {
    summary.model.weights[narrow ? kept[j] : j] = solution.weights[j];
  }
  summary.model.intercept = solution.intercept + 0.0;
  summary.objective = solution.objective;
  summary.gap = solution.gap;
  summary.tolerance = solution.tolerance;
  summary.row_weights = std::move(solution.row_weights);
  summary.solver = solution.method;
  summary.passes = solution.passes;
  for (const auto& [passes, seconds, objective, gap] : solution.history) {
    summary.history.push_back({passes, seconds, objective, gap});
  }
  add_warnings(solution, formulation.ambiguity, summary);
  return summary;
}

std::vector<std::size_t> FitSummary::hardest_rows(std::size_t count) const {
  const double even = (1 + 1e-6) / static_cast<double>(row_weights.size());
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < row_weights.size(); ++i) {
    if (row_weights[i] > even) rows.push_back(i);
  }
  count = std::min(count, rows.size());
  std::ranges::partial_sort(rows, rows.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](std::size_t i) { return std::pair(-row_weights[i], i); });
  rows.resize(count);
  return rows;
}

void write_curve(const FitSummary& summary, const std::filesystem::path& path) {
  std::string text = "passes,seconds,objective,gap\n";
  for (const auto& [passes, seconds, objective, gap] : summary.history) {
    text += fmt::format("{},{},{},{}\n", passes, seconds, objective, gap);
  }
  write_file(path, text);
}

void write_row_weights(const FitSummary& summary, const std::filesystem::path& path) {
  std::string text = "row,weight\n";
  for (std::size_t i = 0; i < summary.row_weights.size(); ++i) {
    text += fmt::format("{},{}\n", i + 1, summary.row_weights[i]);
  }
  write_file(path, text);
}

}  // namespace rotund
