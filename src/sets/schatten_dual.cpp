#include "sets/schatten_dual.hpp"

#include <cmath>
#include <utility>

#include "numeric/moving_eigensystem.hpp"
#include "sets/lp_norm.hpp"
#include "sets/wear.hpp"

namespace rotund {
namespace {

/// Keeps theta as a wide matrix D, and the eigensystem of G = D D'. Then H^q is the trace of
/// G^(q/2), and V is G^(q/2 - 1) D / H^(q-1). Squaring blurs the smallest singular values, but for
/// q > 2 they hardly count.
class SchattenDual final : public DenseDual {
 public:
  SchattenDual(std::size_t rows, std::size_t columns, double q)
      : DenseDual(rows * columns),
        tall_(rows > columns),
        columns_(columns),
        q_(q),
        wide_(std::min(rows, columns), std::max(rows, columns)),
        gram_(wide_.rows),
        column_(wide_.rows),
        weighted_(wide_.rows, wide_.rows),
        weight_(wide_.rows, wide_.rows),
        best_(rows * columns) {}

  double support() const override { return support_; }

  Action maximiser() override {
    if (std::exchange(stale_, false)) {
      const Eigensystem& system = gram_.system();
      for (std::size_t k = 0; k < wide_.rows; ++k) {
        const double share = std::max(0.0, system.values[k]) / (support_ * support_);
        scale(std::pow(share, q_ / 2 - 1), system.vectors.row(k), weighted_.row(k));
      }
      transposed_product(weighted_, system.vectors, weight_);
      tall_ ? transposed_product(wide_.values, weight_.values, wide_.rows, best_)
            : transposed_product(weight_.values, wide_.values, wide_.rows, best_);
    }
    return {best_, 1 / support_};
  }

  void add(std::size_t axis, double amount) override {
    if (amount == 0) return;
    const std::size_t i = tall_ ? axis % columns_ : axis / columns_;
    const std::size_t j = tall_ ? axis / columns_ : axis % columns_;
    // The new column joins before the old one leaves, so that G stays positive.
    const double before = wide_(i, j);
    wide_(i, j) += amount;
    for (std::size_t k = 0; k < wide_.rows; ++k) column_[k] = wide_(k, j);
    gram_.add_outer(1, column_);
    column_[i] = before;
    gram_.add_outer(-1, column_);
    if (!wear_.bears(gram_.system().values.back())) factorise();
    for (std::size_t k = 0; k < wide_.rows; ++k)
      column_[k] = std::max(0.0, gram_.system().values[k]);
    support_ = std::sqrt(lp_norm(column_, q_ / 2));
    stale_ = true;
  }

  void shrink(double factor) override {
    scale(factor, wide_.values, wide_.values);
    gram_.multiply(factor * factor);
    support_ *= factor;
    stale_ = true;
  }

  void archive(Archive& archive) override {
    archive(wide_.values, gram_, support_, wear_);
    stale_ = true;
  }

 private:
  void factorise() {
    transpose(wide_.values, wide_.rows, best_);
    transposed_product(best_, best_, wide_.columns, weight_.values);
    gram_.reset(weight_);
    wear_.reset(gram_.system().values.back());
  }

  bool tall_, stale_ = true;
  std::size_t columns_;
  double q_, support_ = 0;
  Matrix wide_;
  MovingEigensystem gram_;
  Wear<> wear_{256};
  Vector column_;
  Matrix weighted_, weight_;
  Vector best_;
};

}  // namespace

std::unique_ptr<DualState> make_schatten_dual(std::size_t rows, std::size_t columns, double q) {
  return std::make_unique<SchattenDual>(rows, columns, q);
}

}  // namespace rotund
