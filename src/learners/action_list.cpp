#include "learners/action_list.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "numeric/decompositions.hpp"

namespace rotund {

Whitened whiten(const Matrix& actions) {
  const std::size_t n = actions.columns;
  check_count("n, for a list of actions,", static_cast<std::int64_t>(n), 1,
              limits::kDenseDimension);
  Matrix moment = abandonable([actions, n] {
    Matrix product(n, n);
    transposed_product(actions, actions, product);
    return product;
  });
  scale(1 / static_cast<double>(actions.rows), moment.values, moment.values);
  const Eigensystem system = eigensystem(moment);
  const auto rank = static_cast<std::size_t>(std::ranges::count_if(
      system.values, [&](double value) { return value > 1e-13 * system.values.back(); }));
  if (rank == 0) refuse("every action is 0, so there is nothing to learn");
  Whitened whitened{Matrix(rank, actions.rows), system.values[n - rank]};
  for (std::size_t k = 0; k < rank; ++k) {
    Interruptible::check_working();
    const Span row = whitened.coordinates.row(k);
    actions.apply(system.vectors.row(n - 1 - k), row);
    scale(1 / std::sqrt(system.values[n - 1 - k]), row, row);
  }
  return whitened;
}

// Frank and Wolfe's method from the uniform design, with rank-one updates of the inverse moment.
Design optimal_design(const Whitened& actions) {
  const Matrix& points = actions.coordinates;
  const auto rank = static_cast<double>(points.rows);
  Vector weights(points.columns, 1 / static_cast<double>(points.columns));
  Matrix inverse = Matrix::identity(points.rows);
  Vector leverages(points.columns);
  Vector overlaps(points.columns);
  for (std::size_t k = 0; k < points.rows; ++k) {
    multiply(points.row(k), points.row(k), overlaps);
    add_scaled(1, overlaps, leverages);
  }
  Vector point(points.rows);
  Vector solved(points.rows);
  for (;;) {
    Interruptible::check_working();
    const auto worst =
        static_cast<std::size_t>(std::ranges::max_element(leverages) - leverages.begin());
    const double leverage = leverages[worst];
    if (leverage <= 1.01 * rank) return {weights, leverage};
    const double share = std::min(0.5, (leverage / rank - 1) / (leverage - 1));
    scale(1 - share, weights, weights);
    weights[worst] += share;
    for (std::size_t k = 0; k < points.rows; ++k) point[k] = points(k, worst);
    inverse.apply(point, solved);
    const double removed = share / (1 - share + share * leverage);
    inverse.add_outer(-removed, solved, solved);
    scale(1 / (1 - share), inverse.values, inverse.values);
    points.apply_transposed(solved, overlaps);
    multiply(overlaps, overlaps, overlaps);
    combine(1 / (1 - share), leverages, -removed / (1 - share), overlaps, leverages);
  }
}

Matrix boundary_net(const Geometry& set, std::size_t points) {
  const std::size_t n = set.dimension();
  Matrix net(points, n);
  Random random(0, 0, Purpose::kCheck);
  Vector direction(n);
  for (std::size_t j = 0; j < points; ++j) {
    Interruptible::check_working();
    if (j % 2 == 1) {
      scale(-1, direction, direction);
    } else if (j < 2 * n) {
      Action::on_axis(j / 2, 1).write(direction);
    } else {
      random.fill_direction(direction);
    }
    set.support(direction, net.row(j));
  }
  return net;
}

std::size_t draw_index(ConstSpan chances, Random& random) {
  double left = random.uniform();
  for (std::size_t j = 0; j < chances.size(); ++j) {
    left -= chances[j];
    if (left < 0) return j;
  }
  return static_cast<std::size_t>(std::ranges::max_element(chances) - chances.begin());  // rounding
}

}  // namespace rotund
