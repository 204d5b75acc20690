#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Dense work, on the widest vector instructions that the CPU has. Spans that go together have one
// length, and an output may be the same span as an input.
namespace rotund {

using Vector = std::vector<double>;
using ConstSpan = std::span<const double>;
using Span = std::span<double>;

double dot(ConstSpan x, ConstSpan y);
double euclidean_norm(ConstSpan x);
double max_abs(ConstSpan x);

/// out = a x
void scale(double a, ConstSpan x, Span out);
/// y += a x
void add_scaled(double a, ConstSpan x, Span y);
/// out = a x + b y
void combine(double a, ConstSpan x, double b, ConstSpan y, Span out);
/// out_i = a x_i y_i
void multiply(double a, ConstSpan x, ConstSpan y, Span out);
inline void multiply(ConstSpan x, ConstSpan y, Span out) { multiply(1, x, y, out); }

/// (x, y) = (cosine x - sine y, sine x + cosine y)
void rotate(double cosine, double sine, Span x, Span y);

/// The terms weights_i / (poles_i - origin - offset), summed apart for the poles on either side of
/// that point, and the derivatives of those sums.
struct PoleSums {
  double left, right, left_slope, right_slope;
};
PoleSums pole_sums(ConstSpan poles, ConstSpan weights, double origin, double offset);

/// The sum of <x, row> over the chosen rows of a row-major table that is as wide as x.
double sum_row_dots(ConstSpan table, std::span<const std::uint32_t> rows, ConstSpan x);

/// out = a' b, for row-major a and b of `rows` rows each. `out` overlaps neither.
void transposed_product(ConstSpan a, ConstSpan b, std::size_t rows, Span out);

/// With u = x / unit, writes sign(u_i) |u_i|^exponent unless `out` is empty, and returns the sum
/// of |u_i|^(exponent + 1). Needs |u_i| <= 1 and exponent > 0.
double signed_powers(ConstSpan x, double unit, double exponent, Span out);

/// out_i = exp(a (x_i - origin)), where no exponent is positive. Returns their sum.
double exponentiate(double a, ConstSpan x, double origin, Span out);

/// Random words to standard exponentials, one for one.
void to_exponentials(std::span<const std::uint64_t> words, Span out);
/// Random words to standard normals, one for one. The count is even.
void to_normals(std::span<const std::uint64_t> words, Span out);

}  // namespace rotund
