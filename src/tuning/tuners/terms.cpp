#include "tuning/tuners/terms.hpp"

#include <algorithm>

namespace rotund {

Terms::Terms(const Space& space) : today_(space.size()) {
  space.encode(space.start(), today_);
  std::vector<std::size_t> curved;
  for (std::size_t i = 0; i < space.size(); ++i) {
    const Axis& axis = space.axes()[i];
    if (axis.numeric()) {
      if (axis.cell_at(0.5) < 0.99) curved.push_back(all_.size());  // two values make no curve
      all_.push_back({i});
    }
    for (std::size_t k = 0; axis.kind() == Axis::Kind::kCategory && k < axis.levels(); ++k) {
      if (static_cast<double>(k) != today_[i]) all_.push_back({i, static_cast<double>(k)});
    }
  }
  add_squares(curved);
}

Terms::Terms(Vector today) : today_(std::move(today)) {
  std::vector<std::size_t> curved;
  for (std::size_t i = 0; i < today_.size(); ++i) {
    curved.push_back(i);
    all_.push_back({i});
  }
  add_squares(curved);
}

void Terms::add_squares(const std::vector<std::size_t>& roots) {
  straight_ = all_.size();
  for (const std::size_t root : roots) all_.push_back({all_[root].axis, kNumber, root});
}

std::vector<std::size_t> Terms::of_axis(std::size_t axis) const {
  std::vector<std::size_t> own;
  for (std::size_t k = 0; k < size(); ++k) {
    if (all_[k].axis == axis) own.push_back(k);
  }
  return own;
}

void Terms::write(ConstSpan point, Span out) const {
  for (std::size_t k = 0; k < out.size(); ++k) {
    const auto [axis, choice, root] = all_[k];
    if (k >= straight_) {
      out[k] = out[root] * out[root];
    } else {
      out[k] = choice == kNumber ? point[axis] - today_[axis]
                                 : static_cast<double>(point[axis] == choice);
    }
  }
}

Vector Terms::tangent(ConstSpan coefficients, ConstSpan point) const {
  Vector own(coefficients.begin(), coefficients.begin() + static_cast<std::ptrdiff_t>(straight_));
  for (std::size_t k = straight_; k < coefficients.size(); ++k)
    own[all_[k].root] += 2 * coefficients[k] * (point[all_[k].axis] - today_[all_[k].axis]);
  return own;
}

Vector Terms::slopes(ConstSpan coefficients) const {
  Vector own(today_.size());
  for (std::size_t k = 0; k < straight_; ++k) {
    if (all_[k].choice == kNumber) own[all_[k].axis] = coefficients[k];
  }
  return own;
}

}  // namespace rotund
