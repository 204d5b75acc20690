#pragma once

#include <array>

#include "sets/lp_dual.hpp"

namespace rotund {

using SprintLanes = Lanes<4>;
using Axes = std::array<std::size_t, SprintLanes::kLanes>;

/// Four dual states of one ball, changed together with the same results as one by one. It holds
/// their sums in vector lanes for as long as it lives, so they must not be used meanwhile.
template <class Exponent>
class LpLanes {
 public:
  using Duals = std::array<LpDual<Exponent>*, SprintLanes::kLanes>;

  explicit LpLanes(const Duals& duals)
      : duals_(duals),
        sums_{duals[0]->sums_.exponent, duals[0]->sums_.radius, {duals[0]->sums_.wear.budget}} {
    take();
  }
  LpLanes(const LpLanes&) = delete;
  LpLanes& operator=(const LpLanes&) = delete;
  ~LpLanes() { put_back(); }

  SprintLanes support() const { return sums_.support; }

  [[gnu::always_inline]] void add(const Axes& axes, const SprintLanes& amount) {
    LpCoordinate<SprintLanes> moved{
        SprintLanes::of([&](std::size_t k) { return duals_[k]->u_[axes[k]]; }),
        SprintLanes::of([&](std::size_t k) { return duals_[k]->slopes()[axes[k]]; }),
        SprintLanes::of([&](std::size_t k) { return duals_[k]->settled_[axes[k]]; })};
    if (sums_.add(moved, amount)) [[likely]] {
      for (std::size_t k = 0; k < SprintLanes::kLanes; ++k)
        duals_[k]->put(axes[k], {moved.u[k], moved.slope[k], moved.settled[k]});
      return;
    }
    put_back();
    for (std::size_t k = 0; k < SprintLanes::kLanes; ++k) duals_[k]->add(axes[k], amount[k]);
    take();
  }

  void shrink(const SprintLanes& factor) { sums_.set_unit(sums_.unit * factor); }

  void tally_maximiser(const SprintLanes& rounds) { sums_.tally_maximiser(rounds); }
  void tally_axis(const Axes& axes, const SprintLanes& value) {
    for (std::size_t k = 0; k < SprintLanes::kLanes; ++k) duals_[k]->tally_axis(axes[k], value[k]);
  }

 private:
  /// Calls `visit(field)` for each field that changes, where `field(sums)` refers to it.
  [[gnu::always_inline]] static void each_field(const auto& visit) {
    visit([](auto& sums) -> auto& { return sums.wear.squares; });
    visit([](auto& sums) -> auto& { return sums.unit; });
    visit([](auto& sums) -> auto& { return sums.per_unit; });
    visit([](auto& sums) -> auto& { return sums.total; });
    visit([](auto& sums) -> auto& { return sums.root; });
    visit([](auto& sums) -> auto& { return sums.support; });
    visit([](auto& sums) -> auto& { return sums.ratio; });
    visit([](auto& sums) -> auto& { return sums.ceiling; });
    visit([](auto& sums) -> auto& { return sums.held; });
  }

  void take() {
    each_field([this](const auto& field) {
      field(sums_) = SprintLanes::of([&](std::size_t k) { return field(duals_[k]->sums_); });
    });
  }

  void put_back() {
    each_field([this](const auto& field) {
      for (std::size_t k = 0; k < SprintLanes::kLanes; ++k)
        field(duals_[k]->sums_) = field(sums_)[k];
    });
  }

  Duals duals_;
  LpSums<Exponent, SprintLanes> sums_;
};

}  // namespace rotund
