#pragma once

#include "core/archive.hpp"
#include "numeric/matrix.hpp"

namespace rotund {

/// Least squares of several outputs on the same terms and a constant, from running sums alone.
class Regression {
 public:
  Regression(std::size_t terms, std::size_t outputs);

  /// `row` holds the terms and then the outputs. `precision` is the inverse of its noise's
  /// variance, up to a constant. The earlier rows fade by the factor `kept`.
  void add(ConstSpan row, double precision, double kept);
  /// As many rows of equal weight would say as much.
  double count() const { return squares_ > 0 ? rows_ * rows_ / squares_ : 0; }
  ConstSpan means() const { return means_; }
  void archive(Archive& archive) { archive(weight_, rows_, squares_, means_, products_); }

  struct Estimate {
    double value, error;
  };

  /// Each question names the output, and how many of the first terms the model uses.
  class Fit {
   public:
    /// The noise of the first output is taken to be at least `least_noise`.
    explicit Fit(const Regression& sums, double least_noise = 0);

    /// There are rows enough to judge its errors by.
    bool stands(std::size_t used) const { return count_ >= static_cast<double>(used) + 5; }
    /// Of a row with a precision of 1.
    double noise(std::size_t output, std::size_t used) const;
    /// How the output changes with these changes in the terms.
    Estimate change(std::size_t output, ConstSpan step) const;
    Vector coefficients(std::size_t output, std::size_t used) const;
    /// The coefficients that give a step the change 1, and otherwise vary least over the rows.
    Vector gauge(ConstSpan step) const;
    /// The deviation over the rows of the sum of the terms with these coefficients.
    double spread(ConstSpan coefficients) const;
    /// Fisher's F for the terms from `first` up to `used`, beyond those before them.
    double ratio(std::size_t output, std::size_t first, std::size_t used) const;
    /// That as a normal deviate: how strongly these terms matter.
    double evidence(std::size_t output, std::size_t first, std::size_t used) const;
    /// The same for some terms, beyond all the others.
    double evidence(std::size_t output, std::span<const std::size_t> group) const;

   private:
    double variance(std::size_t output, std::size_t used) const;
    ConstSpan whitened(std::size_t output) const { return factor_.row(factor_.columns + output); }

    double weight_, rows_, count_, least_noise_;
    /// Cholesky's factor of the terms' products, and below it the outputs in its basis.
    Matrix factor_;
    Vector totals_;
  };

 private:
  std::size_t terms_;
  double weight_ = 0, rows_ = 0, squares_ = 0;
  /// The products about the means, as a packed lower triangle.
  Vector means_, products_, step_;
};

}  // namespace rotund
