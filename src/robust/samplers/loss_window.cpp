#include "robust/samplers/loss_window.hpp"

#include <cmath>

namespace rotund::robust {

LossWindow::LossWindow(const Ambiguity& set, std::size_t rows) : set_(set), worst_(set) {
  const double share = std::max(set.tail_share(), 1 / static_cast<double>(rows));
  longest_ = static_cast<std::size_t>(std::min(1024 / share, 1e6));
}

void LossWindow::add(double loss) {
  losses_.push_back(loss);
  if (++seen_ == due_) refresh();
}

void LossWindow::refresh() {
  // Early losses are soon out of date, since the model still moves fast.
  const std::size_t length =
      std::min({std::max<std::size_t>(seen_ / 4, 16), longest_, losses_.size()});
  losses_.erase(losses_.begin(), losses_.end() - static_cast<std::ptrdiff_t>(length));
  due_ = seen_ + length / 2;
  const auto [least, most] = extremes(losses_);
  informed_ = most - least > 1e-12 * std::abs(most) + 1e-200;
  if (!informed_) return;
  const auto count = static_cast<double>(length);
  const double marginal = std::min(1 / std::max(set_.tail_share(), 1 / count), set_.moment);
  worst_.smooth((most - least) / (count * marginal * std::min(set_.k - 1, 1.0)));
  Watch unwatched;
  worst_.solve(losses_, {1, &unwatched});
  const double heaviest = *std::ranges::max_element(worst_.weights());
  ceiling_ = worst_.threshold() + worst_.width() * std::pow(2 * heaviest, set_.k - 1);
}

double LossWindow::marginal(double loss) const {
  return informed_ ? worst_.marginal(std::min(loss, ceiling_)) : 1;
}

double LossWindow::weight(double loss) const {
  return informed_ ? worst_.weight(std::min(loss, ceiling_)) : 1;
}

}  // namespace rotund::robust
