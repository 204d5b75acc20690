#pragma once

#include "numeric/matrix.hpp"
#include "tuning/space/space.hpp"

namespace rotund::hybrid {

/// Values at distinct points, scaled to a spread of about 1.
struct Sample {
  std::vector<ConstSpan> points;
  /// For each point: the mean of its values, their number, and when they came, from 0 to 1.
  Vector means, counts, times;
  /// The sum of the squared differences between values and their own points' means.
  double scatter = 0;
};

/// Where a surface looks: its trend is expanded about `origin`, and its lengths are in `unit`s.
struct View {
  const Space* space;
  ConstSpan origin;
  double unit;
  bool noisy = false;
  /// It is the level itself that counts, so none of it may be put down to drift.
  bool steady = false;
};

/// A Gaussian process: a Matérn-5/2 surface with a length for each axis, over a quadratic trend,
/// plus drift and noise. The trend lets it learn a bowl from few points.
class Surface {
 public:
  /// The logarithms of the lengths and of the parts' weights, before any evidence.
  static Vector usual_shape(const Space& space);
  /// Improves `shape` by a few steps, and returns minus its log posterior.
  static double fit(const View& view, const Sample& sample, Vector& shape);

  Surface(const View& view, Sample sample, const Vector& shape);

  struct Forecast {
    double mean, deviation;
  };
  double mean(ConstSpan point) const;
  /// The deviation is that of the difference from the value at the base.
  Forecast forecast(ConstSpan point) const;
  /// Of the value itself.
  double deviation(ConstSpan point) const;
  void set_base(ConstSpan point);
  /// Treats the point as measured already, at the value expected.
  void anticipate(ConstSpan point);

  /// Minus the log likelihood of the sample. It adds its derivatives by the shape to `slope`.
  double misfit(Span slope) const;
  double noise_variance() const;
  /// Of a numeric axis, in units.
  double length(std::size_t axis) const { return 1 / scales_[axis]; }

 private:
  enum Part : std::uint8_t { kRough, kLinear, kSquares, kCross, kBowl, kDrift, kNoise, kParts };

  /// A point's sums with each of the first so many points.
  struct Sums {
    Vector dots, squares, distances, decays;
    double norm = 0;
  };

  bool is_category(std::size_t axis) const {
    return space_->axes()[axis].kind() == Axis::Kind::kCategory;
  }
  Vector features(ConstSpan point) const;
  void append(ConstSpan features);
  void sum(ConstSpan features, std::size_t count) const;
  double kernel(double dot, double squares, double bowl, double distance, double decay) const;
  double kernel(ConstSpan a, ConstSpan b) const;
  void covariances(ConstSpan features, Span out) const;
  void factorise();
  void add_slopes(std::size_t row, Span weights, Span slope) const;

  const Space* space_;
  Vector origin_, scales_;
  double unit_;
  std::array<double, kParts> weights_{};
  Sample sample_;
  /// One row for each axis, and one column for each point, anticipated ones too.
  std::vector<Vector> columns_;
  Vector norms_;
  Matrix factor_;
  Vector coefficients_, base_, base_whitened_;
  mutable Sums sums_;
  mutable Vector row_;
};

}  // namespace rotund::hybrid
