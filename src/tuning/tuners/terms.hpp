#pragma once

#include "tuning/space/space.hpp"

namespace rotund {

/// The terms of an additive model over points: each number, each choice but today's, and then each
/// number's square. All are 0 at today's settings.
class Terms {
 public:
  explicit Terms(const Space& space);
  /// For points of plain numbers.
  explicit Terms(Vector today);

  std::size_t size() const { return all_.size(); }
  /// Those before the squares.
  std::size_t straight() const { return straight_; }
  const Vector& today() const { return today_; }
  std::vector<std::size_t> of_axis(std::size_t axis) const;

  /// Writes as many of the first terms as `out` holds.
  void write(ConstSpan point, Span out) const;
  /// The coefficients of the straight terms in the tangent of a model at a point.
  Vector tangent(ConstSpan coefficients, ConstSpan point) const;
  /// A straight model's slope along each axis, which is 0 for a category.
  Vector slopes(ConstSpan coefficients) const;

 private:
  static constexpr double kNumber = -1;

  struct Term {
    std::size_t axis;
    double choice = kNumber;
    /// Of a square: the term that it squares.
    std::size_t root = 0;
  };

  void add_squares(const std::vector<std::size_t>& roots);

  Vector today_;
  std::vector<Term> all_;
  std::size_t straight_ = 0;
};

}  // namespace rotund
