#include "robust/grading.hpp"

#include <cmath>

#include "robust/data/classes.hpp"
#include "robust/problem/loss.hpp"
#include "robust/problem/units.hpp"
#include "robust/problem/worst_mean.hpp"

namespace rotund {
namespace {

struct Tally {
  std::size_t rows = 0;
  double mass = 0, squares = 0, loss = 0, right = 0;

  void add(double weight, double row_loss, bool is_right) {
    ++rows;
    mass += weight;
    squares += weight * weight;
    loss += weight * row_loss;
    right += is_right ? weight : 0;
  }

  Grade grade(std::string name, bool classifies) const {
    Grade found{std::move(name), rows, loss / mass};
    if (!classifies) return found;
    found.accuracy = right / mass;
    // Two more rows of each outcome keep a small group with no mistake from looking certain.
    const double trials = mass * mass / squares + 4;
    const double share = ((trials - 4) * right / mass + 2) / trials;
    found.accuracy_error = std::sqrt(share * (1 - share) / trials);
    return found;
  }
};

double tail_loss(const Vector& losses, ConstSpan weights, robust::Rows rows) {
  const robust::Units units(rows.size(), robust::picked(weights, rows));
  const robust::Ambiguity tenth = robust::Ambiguity{.cap = 10}.around(units.masses());
  Watch unwatched;
  return worst_mean(tenth.on_units(rows.size()), robust::picked(losses, rows), 0, {1, &unwatched})
      .value;
}

}  // namespace

Vector scores_of(const LinearModel& model, const robust::Features& features,
                 const robust::Workers& workers) {
  Vector scores(model.score_count() * features.rows());
  for (std::size_t k = 0; k < model.score_count(); ++k) {
    features.apply(ConstSpan(model.weights).subspan(k * features.columns(), features.columns()),
                   model.intercepts.empty() ? model.intercept : model.intercepts[k],
                   Span(scores).subspan(k * features.rows(), features.rows()), workers);
  }
  return scores;
}

std::size_t predicted_class(const LinearModel& model, const double* scores, std::size_t stride) {
  if (model.intercepts.empty()) return scores[0] > 0 ? 1 : 0;
  std::size_t best = 0;
  for (std::size_t k = 1; k < model.intercepts.size(); ++k) {
    if (scores[k * stride] > scores[best * stride]) best = k;
  }
  return best;
}

Grades grade(const LinearModel& model, ConstSpan scores, const Truth& truth, robust::Rows rows) {
  robust::Loss loss = robust::Loss::named(model.loss);
  loss.outputs = model.score_count();
  Vector losses(truth.targets.size());
  loss.values(scores, truth.targets, {0, losses.size()}, losses);
  Tally all;
  std::vector<Tally> groups(truth.groups.names.size());
  for (const std::size_t i : rows) {
    const double weight = truth.weights.empty() ? 1 : truth.weights[i];
    const bool right = target_of_class(predicted_class(model, &scores[i], losses.size()),
                                       model.classes.size()) == truth.targets[i];
    all.add(weight, losses[i], right);
    if (!truth.groups.empty()) groups[truth.groups.codes[i]].add(weight, losses[i], right);
  }
  Grades grades{.all = all.grade("all rows", loss.classifies()),
                .tail_loss = tail_loss(losses, truth.weights, rows)};
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].rows > 0)
      grades.groups.push_back(
          groups[g].grade(shown_label(truth.groups.names[g]), loss.classifies()));
  }
  return grades;
}

std::vector<std::size_t> weighty_rows(std::size_t count, ConstSpan weights) {
  std::vector<std::size_t> rows;
  rows.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (weights.empty() || weights[i] > 0) rows.push_back(i);
  }
  return rows;
}

}  // namespace rotund
