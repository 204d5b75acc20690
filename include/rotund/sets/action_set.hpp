#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rotund {

/// What `bmd` and its bounds need to know of a set K.
struct SetConstants {
  /// An r with +-r e_i in K for every axis i; larger is better. `bmd` needs it.
  std::optional<double> probe_radius;
  /// K is (alpha, q)-uniformly convex. For x and y in K and t in [0, 1], with the gauge N:
  /// N(t x + (1 - t) y) <= 1 - (alpha / q) t (1 - t) N(x - y)^q.
  double q = 2;
  /// The bounds need these three.
  std::optional<double> alpha;
  /// Of an l_q ball inside K.
  std::optional<double> inner_radius;
  /// Of an l_infinity ball around K.
  std::optional<double> outer_radius;
  /// The boundary has no corners. The paper's theorems assume so; the sharper bound does not.
  bool smooth = true;
  /// The boundary has no flat parts. `bmd` and `auto` assume so.
  bool curved = true;
};

/// A compact convex set K, symmetric about 0, given by its support function
///
///     H(d) = max of <d, x> over x in K,   reached at the maximiser V(d).
///
/// H is the norm in which losses are measured, and V(-c) is the best action against the loss c.
/// For all d and e, and t > 0, an implementation must obey
///
///     H(d) = <d, V(d)>      <d, V(e)> <= H(d)      H(t d) = t H(d)      H(-d) = H(d) > 0
///
/// `check_set` tests these, and the constants. Several threads may call a set at once.
class ActionSet {
 public:
  explicit ActionSet(std::size_t dimension);
  ActionSet(const ActionSet&) = delete;
  ActionSet& operator=(const ActionSet&) = delete;
  virtual ~ActionSet() = default;

  std::size_t dimension() const { return dimension_; }

  /// Returns H(direction) and writes V(direction). The library never passes a zero direction.
  virtual double support(std::span<const double> direction, std::span<double> maximiser) const = 0;

  /// Optional: N(point), the least t >= 0 with the point in t K.
  virtual std::optional<double> gauge(std::span<const double> point) const;

  virtual SetConstants constants() const { return {}; }

 private:
  std::size_t dimension_;
};

/// Tests a set's identities and constants on seeded random directions. Returns one sentence for
/// each that fails.
std::vector<std::string> check_set(const ActionSet& set, std::uint64_t seed = 0);

}  // namespace rotund
