#include "tuning/tuners/escort.hpp"

#include <algorithm>

#include "core/refuse.hpp"

namespace rotund {

Escort::Escort(GeometryPtr set, const Ball& ball, std::vector<Limit> limits)
    : set_(std::move(set)), ball_(ball), fences_(Terms(set_->centre()), std::move(limits)) {
  if (set_->listed_actions() || (!set_->projects() && !set_->gauge(set_->centre())))
    refuse(
        "guards need a set within which actions can be moved: one with a gauge or a projection, "
        "and no list");
}

Fences::Moves Escort::moves() const {
  return {[](Span) {}, [this](Span point) { confine(point); }};
}

void Escort::confine(Span point) const {
  if (set_->projects()) {
    set_->project(point);
  } else {
    scale(1 / std::max(1.0, set_->gauge(point).value_or(1)), point, point);
  }
  ball_.confine(point);
}

void Escort::steer(Span probe, Vector centre, Receipt& receipt) {
  combine(1, probe, -1, centre, probe);
  Vector outward = centre;
  fences_.steer(centre, moves());
  if (fences_.is_due()) fences_.survey(centre);
  add_scaled(-1, centre, outward);
  width_ += (dot(probe, probe) / static_cast<double>(probe.size()) - width_) / 10;
  fences_.narrow(probe, {[this](Span slopes) { scale(width_, slopes, slopes); }});
  // Left to itself, the learner would go on to where it could be without guards, and stop at the
  // set's edge. So once it is well outside, its probes are mirrored, and the slope leads it back.
  const double beyond = euclidean_norm(outward);
  if (pull_ > 0 && beyond * beyond > width_ / 4)
    add_scaled(-2 * dot(probe, outward) / (beyond * beyond), outward, probe);
  const double across =
      beyond > 0 && width_ > 0 ? dot(probe, outward) / beyond / std::sqrt(width_) : 0;
  add_scaled(1, centre, probe);
  confine(probe);
  receipt.insert(receipt.end(), probe.begin(), probe.end());
  receipt.push_back(across);
}

const Receipt& Escort::observe(const Trial& trial, double loss) {
  Archive::require(trial.receipt->size() > set_->dimension());
  const ConstSpan own = ConstSpan(*trial.receipt).last(set_->dimension() + 1);
  if (trial.result != nullptr) {
    fences_.observe(own.first(set_->dimension()), trial.result->guards);
    if (own.back() != 0) pull_ = 0.98 * pull_ + (loss < last_loss_ ? own.back() : -own.back());
    last_loss_ = loss;
  }
  own_receipt_.assign(trial.receipt->data(), own.data());
  return own_receipt_;
}

void Escort::secure(Span point) const {
  fences_.steer(point, moves());
  if (!fences_.secure(point, moves())) std::ranges::copy(set_->centre(), point.begin());
}

}  // namespace rotund
