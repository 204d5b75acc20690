#include "sets/affine.hpp"

#include <algorithm>

#include "numeric/borrowed.hpp"

namespace rotund {

AffineMap::AffineMap(Vector stretch, Vector shift)
    : stretch_(std::move(stretch)), shift_(std::move(shift)) {
  if (max_abs(shift_) == 0) shift_.clear();
}

AffineMap::AffineMap(Matrix columns, Matrix inverse_columns)
    : columns_(std::move(columns)), inverse_columns_(std::move(inverse_columns)) {}

void AffineMap::forward(const Action& u, Span x) const {
  if (diagonal()) {
    u.write(x);
    multiply(stretch_, x, x);
    add_scaled(1, shift_, x);
  } else if (u.dense.empty()) {
    scale(u.factor, columns_.row(u.axis), x);
  } else {
    columns_.apply_transposed(u.dense, x);
    scale(u.factor, x, x);
  }
}

void AffineMap::backward(ConstSpan x, Span u) const {
  if (!diagonal()) return inverse_columns_.apply_transposed(x, u);
  for (std::size_t i = 0; i < x.size(); ++i) {
    u[i] = (shift_.empty() ? x[i] : x[i] - shift_[i]) / stretch_[i];
  }
}

void AffineMap::pull_back(ConstSpan direction, Span out) const {
  diagonal() ? multiply(stretch_, direction, out) : columns_.apply(direction, out);
}

Radii AffineMap::gains() const {
  if (diagonal()) return {std::ranges::min(stretch_), std::ranges::max(stretch_)};
  return {1 / euclidean_norm(inverse_columns_.values), euclidean_norm(columns_.values)};
}

double Image::support(ConstSpan direction, Span maximiser) const {
  Borrowed pulled(dimension());
  Borrowed best(maximiser.size());
  frame_.map->pull_back(direction, pulled.span());
  const double value = frame_.base->support(pulled.span(), best.span());
  if (!maximiser.empty()) frame_.map->forward({best.span()}, maximiser);
  return value + dot(frame_.map->shift(), direction);
}

std::optional<double> Image::gauge(ConstSpan point) const {
  Borrowed original(dimension());
  frame_.map->backward(point, original.span());
  return frame_.base->gauge(original.span());
}

SetConstants Image::constants() const {
  // Curvature is the same in any coordinates; radii are not.
  const SetConstants base = frame_.base->constants();
  return {.q = base.q, .alpha = base.alpha, .smooth = base.smooth, .curved = base.curved};
}

bool Image::symmetric() const { return frame_.map->shift().empty() && frame_.base->symmetric(); }

Vector Image::centre() const {
  Vector moved(dimension());
  frame_.map->forward({frame_.base->centre()}, moved);
  return moved;
}

Radii Image::euclidean_radii() const {
  const Radii base = frame_.base->euclidean_radii();
  const Radii gains = frame_.map->gains();
  return {base.inner * gains.inner, base.outer * gains.outer};
}

}  // namespace rotund
