#pragma once

#include <cstdint>
#include <vector>

#include "numeric/random.hpp"
#include "robust/problem/features.hpp"

namespace rotund::robust {

/// What the adversary reweights: the rows, or groups of them. Masses say how much each counts
/// before that. They have mean 1, and are empty where all are equal.
class Units {
 public:
  /// `weights` are positive, and `groups` count from 0 without a gap. Either may be empty.
  explicit Units(std::size_t rows, Vector weights = {}, std::vector<std::uint32_t> groups = {});

  std::size_t rows() const { return rows_; }
  std::size_t count() const { return grouped() ? starts_.size() - 1 : rows_; }
  bool grouped() const { return !groups_.empty(); }
  std::size_t of(std::size_t row) const { return grouped() ? groups_[row] : row; }
  Rows members(std::size_t group) const {
    return Rows(by_group_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

  const Vector& masses() const { return grouped() ? group_masses_ : row_masses_; }
  double mass(std::size_t unit) const { return masses().empty() ? 1 : masses()[unit]; }
  ConstSpan row_masses() const { return row_masses_; }
  double row_mass(std::size_t row) const { return row_masses_.empty() ? 1 : row_masses_[row]; }

  /// Each unit's mean of a number for each row. The result is the argument, or lives in `room`.
  ConstSpan means(ConstSpan of_rows, Vector& room) const;
  /// What a reweighting of the units makes of each row's mass. The result lives as that of `means`.
  ConstSpan row_weights(ConstSpan reweighting, Vector& room) const;
  /// The reweighting that gives each unit as much as these weights give its rows.
  Vector reweighting(ConstSpan row_weights) const;

  /// With equal masses, and the same proportions within each group.
  Units evened() const;
  /// One row at random from each run of `step` in a group, in rising order.
  std::vector<std::size_t> thinned(std::size_t step, Random& random) const;
  /// `chosen` has a row of every group.
  Units subset(Rows chosen) const;

 private:
  std::size_t rows_;
  Vector row_masses_, group_masses_;
  std::vector<std::uint32_t> groups_;
  std::vector<std::size_t> by_group_, starts_;
};

/// The entries at `chosen`, or none of none.
template <class Entries>
auto picked(const Entries& all, Rows chosen) {
  std::vector<typename Entries::value_type> part(all.empty() ? 0 : chosen.size());
  for (std::size_t k = 0; k < part.size(); ++k) part[k] = all[chosen[k]];
  return part;
}

}  // namespace rotund::robust
