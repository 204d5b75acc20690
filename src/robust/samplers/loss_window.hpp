#pragma once

#include "robust/problem/reweighting.hpp"

namespace rotund::robust {

/// The worst case over the latest losses of evenly drawn rows. It stands in for the threshold and
/// the scale of all the losses, and so spares a sampler a step size for each.
class LossWindow {
 public:
  LossWindow(const Ambiguity& set, std::size_t rows);

  /// O(1), on average.
  void add(double loss);
  /// As `Reweighting`. A loss far beyond those of the window counts as a smaller one.
  double marginal(double loss) const;
  double weight(double loss) const;

 private:
  void refresh();

  Ambiguity set_;
  Reweighting worst_;
  std::size_t longest_, seen_ = 0, due_ = 16;
  Vector losses_;
  double ceiling_ = 0;
  bool informed_ = false;
};

}  // namespace rotund::robust
