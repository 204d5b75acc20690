#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

// Four doubles side by side, and the few operations that let one formula serve a double or a Quad.
// Each lane gets the very bits that a double would. A kernel's call would cost more than these
// operations, so they are inlined into a function that is marked ROTUND_QUAD_LOOP.
#ifdef __x86_64__
#define ROTUND_QUAD_LOOP [[gnu::flatten, gnu::target("avx2")]]
#else
#define ROTUND_QUAD_LOOP [[gnu::flatten]]
#endif

namespace rotund {

/// Whether this CPU can run a ROTUND_QUAD_LOOP.
inline bool has_quad_loops() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

/// A vector that calls pass in memory, since code with and without AVX would disagree on registers.
template <class Element>
struct FourLanes {
  using Packed [[gnu::vector_size(32), gnu::aligned(32)]] = Element;
  FourLanes(const Packed& packed) : lanes(packed) {}
  // Trivial copies would allow registers, and GCC would make them in halves, which stalls.
  FourLanes(const FourLanes& other) : lanes(other.lanes) {}
  FourLanes& operator=(const FourLanes& other) {
    lanes = other.lanes;
    return *this;
  }

  Element operator[](std::size_t lane) const { return lanes[lane]; }

  Packed lanes;
};

struct Quad : FourLanes<double> {
  using Mask = FourLanes<std::int64_t>;
  static constexpr std::size_t kLanes = 4;

  explicit Quad(const Packed& packed) : FourLanes(packed) {}
  Quad(double value = 0) : FourLanes(Packed{value, value, value, value}) {}
  /// Lane k is `value(k)`.
  template <class Value>
  [[gnu::always_inline]] static Quad of(const Value& value) {
    return Quad(Packed{value(0), value(1), value(2), value(3)});
  }

  friend Quad operator+(const Quad& a, const Quad& b) { return Quad(a.lanes + b.lanes); }
  friend Quad operator-(const Quad& a, const Quad& b) { return Quad(a.lanes - b.lanes); }
  friend Quad operator*(const Quad& a, const Quad& b) { return Quad(a.lanes * b.lanes); }
  friend Quad operator/(const Quad& a, const Quad& b) { return Quad(a.lanes / b.lanes); }
  friend Mask operator<(const Quad& a, const Quad& b) { return a.lanes < b.lanes; }
  friend Mask operator<=(const Quad& a, const Quad& b) { return a.lanes <= b.lanes; }
};

inline Quad::Mask both(const Quad::Mask& a, const Quad::Mask& b) { return a.lanes & b.lanes; }
inline bool all(const Quad::Mask& mask) {
  using Bits [[gnu::vector_size(16)]] = std::int64_t;
  const Bits pair = Bits{mask[0], mask[1]} & Bits{mask[2], mask[3]};
#ifdef __x86_64__
  using Pair [[gnu::vector_size(16)]] = double;
  return __builtin_ia32_movmskpd(reinterpret_cast<Pair>(pair)) == 3;
#else
  return (pair[0] & pair[1]) != 0;
#endif
}
inline Quad one_if(const Quad::Mask& mask) {
  return Quad(reinterpret_cast<Quad::Packed>(mask.lanes & std::bit_cast<std::int64_t>(1.0)));
}

inline bool both(bool a, bool b) { return a && b; }
inline bool all(bool holds) { return holds; }
inline double one_if(bool holds) { return static_cast<double>(holds); }

/// `function(arguments...)`, lane by lane.
template <class Function, class... Rest>
double each(const Function& function, double first, const Rest&... rest) {
  return function(first, rest...);
}
template <class Function, class... Rest>
[[gnu::always_inline]] inline Quad each(const Function& function, const Quad& first,
                                        const Rest&... rest) {
  return Quad::of([&](std::size_t k) { return function(first[k], rest[k]...); });
}

/// `quick` where it is `good`, and `function(arguments...)` in the few other lanes.
template <class Function, class... Arguments>
double or_else(bool good, double quick, const Function& function, const Arguments&... arguments) {
  return good ? quick : function(arguments...);
}
template <class Function, class... Arguments>
[[gnu::always_inline]] inline Quad or_else(const Quad::Mask& good, const Quad& quick,
                                           const Function& function,
                                           const Arguments&... arguments) {
  if (all(good)) [[likely]]
    return quick;
  return Quad::of([&](std::size_t k) { return good[k] ? quick[k] : function(arguments[k]...); });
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
