#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

// Four doubles side by side, and the few operations that let one formula serve a double or a Quad.
// Each lane gets the very bits that a double would. Every x86-64 and ARM CPU has vectors of two
// doubles, so unlike the kernels this needs no dispatch, and can be inlined.
namespace rotund {

struct Quad {
  using Pair [[gnu::vector_size(16)]] = double;
  struct Mask {
    using Bits [[gnu::vector_size(16)]] = std::uint32_t;
    template <class Comparison>
    Mask(Comparison first, Comparison second)
        : low(reinterpret_cast<Bits>(first)), high(reinterpret_cast<Bits>(second)) {}

    bool operator[](std::size_t lane) const { return (lane < 2 ? low : high)[lane % 2 * 2] != 0; }
    friend Mask both(Mask a, Mask b) { return {a.low & b.low, a.high & b.high}; }
    friend bool all(Mask mask) {
      const Bits bits = mask.low & mask.high;
#ifdef __SSE2__
      return __builtin_ia32_movmskpd(reinterpret_cast<Pair>(bits)) == 3;
#else
      return (bits[0] & bits[2]) != 0;
#endif
    }
    friend Quad one_if(Mask mask) {
      const auto one = reinterpret_cast<Bits>(Pair{1, 1});
      return {reinterpret_cast<Pair>(mask.low & one), reinterpret_cast<Pair>(mask.high & one)};
    }

    Bits low, high;
  };
  static constexpr std::size_t kLanes = 4;

  Quad(double value = 0) : low{value, value}, high(low) {}
  Quad(Pair first, Pair second) : low(first), high(second) {}
  /// Lane k is `value(k)`.
  template <class Value>
  [[gnu::always_inline]] static Quad of(const Value& value) {
    return {Pair{value(0), value(1)}, Pair{value(2), value(3)}};
  }

  double operator[](std::size_t lane) const { return (lane < 2 ? low : high)[lane % 2]; }

  friend Quad operator+(Quad a, Quad b) { return {a.low + b.low, a.high + b.high}; }
  friend Quad operator-(Quad a, Quad b) { return {a.low - b.low, a.high - b.high}; }
  friend Quad operator*(Quad a, Quad b) { return {a.low * b.low, a.high * b.high}; }
  friend Quad operator/(Quad a, Quad b) { return {a.low / b.low, a.high / b.high}; }
  friend Mask operator<(Quad a, Quad b) { return {a.low < b.low, a.high < b.high}; }
  friend Mask operator<=(Quad a, Quad b) { return {a.low <= b.low, a.high <= b.high}; }

  Pair low, high;
};

inline bool both(bool a, bool b) { return a && b; }
inline bool all(bool holds) { return holds; }
inline double one_if(bool holds) { return static_cast<double>(holds); }

/// `function(arguments...)`, lane by lane.
template <class Function, class... Rest>
double each(const Function& function, double first, Rest... rest) {
  return function(first, rest...);
}
template <class Function, class... Rest>
[[gnu::always_inline]] inline Quad each(const Function& function, Quad first, Rest... rest) {
  return Quad::of([&](std::size_t k) { return function(first[k], rest[k]...); });
}

/// `quick` where it is `good`, and `function(arguments...)` in the few other lanes.
template <class Function, class... Arguments>
double or_else(bool good, double quick, const Function& function, Arguments... arguments) {
  return good ? quick : function(arguments...);
}
template <class Function, class... Arguments>
[[gnu::always_inline]] inline Quad or_else(Quad::Mask good, Quad quick, const Function& function,
                                           Arguments... arguments) {
  if (all(good)) [[likely]]
    return quick;
  return Quad::of([&](std::size_t k) { return good[k] ? quick[k] : function(arguments[k]...); });
}

template <class Real>
Real square_root(Real x) {
  return each([](double value) { return std::sqrt(value); }, x);
}
template <class Real>
Real magnitude(Real x) {
  return each([](double value) { return std::abs(value); }, x);
}

}  // namespace rotund
