#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

// Doubles side by side, and the few operations that let one formula serve a double or Lanes. Each
// lane gets the very bits that a double would. A kernel's call would cost more than these
// operations, so they are inlined into a function that is marked ROTUND_LANE_LOOP.
#ifdef __x86_64__
#define ROTUND_LANE_LOOP [[gnu::flatten, gnu::target("avx2")]]
#else
#define ROTUND_LANE_LOOP [[gnu::flatten]]
#endif

namespace rotund {

/// Whether this CPU can run a ROTUND_LANE_LOOP.
bool has_lane_loops();

/// A vector that calls pass in memory, since code with and without AVX would disagree on registers.
template <class Element, std::size_t kCount>
struct Packed {
  using Raw [[gnu::vector_size(8 * kCount), gnu::aligned(8 * kCount)]] = Element;
  Packed(const Raw& raw) : lanes(raw) {}
  // Trivial copies would allow registers, and GCC would make them in halves, which stalls.
  Packed(const Packed& other) : lanes(other.lanes) {}
  Packed& operator=(const Packed& other) {
    lanes = other.lanes;
    return *this;
  }

  Element operator[](std::size_t lane) const { return lanes[lane]; }

  Raw lanes;
};

template <std::size_t kCount>
using LaneMask = Packed<std::int64_t, kCount>;

template <std::size_t kCount>
struct Lanes : Packed<double, kCount> {
  using Raw = typename Packed<double, kCount>::Raw;
  static constexpr std::size_t kLanes = kCount;

  explicit Lanes(const Raw& raw) : Packed<double, kCount>(raw) {}
  Lanes(double value = 0) : Lanes(of([value](std::size_t) { return value; })) {}
  /// Lane k is `value(k)`.
  template <class Value>
  [[gnu::always_inline]] static Lanes of(const Value& value) {
    return gathered(value, std::make_index_sequence<kCount>());
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes(a.lanes + b.lanes); }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes(a.lanes - b.lanes); }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes(a.lanes * b.lanes); }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes(a.lanes / b.lanes); }
  friend LaneMask<kCount> operator<(const Lanes& a, const Lanes& b) { return a.lanes < b.lanes; }
  friend LaneMask<kCount> operator<=(const Lanes& a, const Lanes& b) { return a.lanes <= b.lanes; }

 private:
  template <class Value, std::size_t... kLane>
  [[gnu::always_inline]] static Lanes gathered(const Value& value, std::index_sequence<kLane...>) {
    return Lanes(Raw{value(kLane)...});
  }
};

template <std::size_t kCount>
LaneMask<kCount> both(const LaneMask<kCount>& a, const LaneMask<kCount>& b) {
  return a.lanes & b.lanes;
}

template <std::size_t kCount>
bool all(const LaneMask<kCount>& mask) {
  using Bits [[gnu::vector_size(16)]] = std::int64_t;
  Bits pair{mask[0], mask[1]};
  for (std::size_t k = 2; k < kCount; k += 2) pair &= Bits{mask[k], mask[k + 1]};
#ifdef __x86_64__
  using Pair [[gnu::vector_size(16)]] = double;
  return __builtin_ia32_movmskpd(reinterpret_cast<Pair>(pair)) == 3;
#else
  return (pair[0] & pair[1]) != 0;
#endif
}

template <std::size_t kCount>
Lanes<kCount> one_if(const LaneMask<kCount>& mask) {
  using Raw = typename Lanes<kCount>::Raw;
  return Lanes<kCount>(reinterpret_cast<Raw>(mask.lanes & std::bit_cast<std::int64_t>(1.0)));
}

inline bool both(bool a, bool b) { return a && b; }
inline bool all(bool holds) { return holds; }
inline double one_if(bool holds) { return static_cast<double>(holds); }

/// `function(arguments...)`, lane by lane.
template <class Function, class... Rest>
double each(const Function& function, double first, const Rest&... rest) {
  return function(first, rest...);
}
template <std::size_t kCount, class Function, class... Rest>
[[gnu::always_inline]] inline Lanes<kCount> each(const Function& function,
                                                 const Lanes<kCount>& first, const Rest&... rest) {
  return Lanes<kCount>::of([&](std::size_t k) { return function(first[k], rest[k]...); });
}

/// `quick` where it is `good`, and `function(arguments...)` in the few other lanes.
template <class Function, class... Arguments>
double or_else(bool good, double quick, const Function& function, const Arguments&... arguments) {
  return good ? quick : function(arguments...);
}
template <std::size_t kCount, class Function, class... Arguments>
[[gnu::always_inline]] inline Lanes<kCount> or_else(const LaneMask<kCount>& good,
                                                    const Lanes<kCount>& quick,
                                                    const Function& function,
                                                    const Arguments&... arguments) {
  if (all(good)) [[likely]]
    return quick;
  return Lanes<kCount>::of(
      [&](std::size_t k) { return good[k] ? quick[k] : function(arguments[k]...); });
}

template <class Real>
Real square_root(const Real& x) {
  return each([](double value) { return std::sqrt(value); }, x);
}
template <class Real>
Real magnitude(const Real& x) {
  return each([](double value) { return std::abs(value); }, x);
}

}  // namespace rotund
