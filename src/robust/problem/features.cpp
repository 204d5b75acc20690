#include "robust/problem/features.hpp"

namespace rotund::robust {

std::size_t Features::block() const {
  return std::max<std::size_t>(1 << 18, 16 * columns_) / row_entries();
}

void Features::apply(ConstSpan x, double shift, Span out, const Workers& workers) const {
  workers.each(rows_, block(), [&](std::size_t first, std::size_t count) {
    dot_rows(first, x, shift, out.subspan(first, count));
  });
}

void Features::apply_transposed(ConstSpan weights, Span out, const Workers& workers) const {
  std::ranges::fill(out, 0.0);
  const auto sum_block = [&](std::size_t first, std::size_t count) {
    Vector sum(columns_);
    sum_rows(first, weights.subspan(first, count), sum);
    return sum;
  };
  workers.reduce(rows_, block(), sum_block, [&](const Vector& sum) { add_scaled(1, sum, out); });
}

}  // namespace rotund::robust
