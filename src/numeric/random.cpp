#include "numeric/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rotund {

Random Random::branch(std::uint64_t number) const {
  Random other(seed_, replicate_, purpose_);
  other.branch_ = number + 1;
  return other;
}

void Random::fill_bits(std::span<std::uint64_t> words) {
  const philox4x64_key_t key{{seed_, replicate_}};
  philox4x64_ctr_t counter{{position_, branch_, static_cast<std::uint64_t>(purpose_), 0}};
  for (std::size_t at = 0; at < words.size(); at += 4, ++counter.v[0]) {
    const philox4x64_ctr_t block = philox4x64_R(7, counter, key);
    for (std::size_t k = 0; k < 4; ++k) words[at + k] = block.v[k];
  }
  position_ = counter.v[0];
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

void Random::fill_normal(Span out) {
  constexpr std::size_t kChunk = 128;
  std::array<std::uint64_t, kChunk> words;
  std::array<double, kChunk> normals;
  for (std::size_t at = 0; at < out.size(); at += kChunk) {
    const std::size_t count = std::min(kChunk, out.size() - at);
    const auto drawn = std::span(words).first((count + 7) / 8 * 8);  // whole vectors are quicker
    fill_bits(drawn);
    to_normals(drawn, normals);
    std::copy_n(normals.begin(), count, &out[at]);
  }
}

void Random::fill_signs(Span out) {
  for (std::size_t at = 0; at < out.size(); at += 64) {
    std::uint64_t word = bits();
    for (double& sign : out.subspan(at, std::min<std::size_t>(64, out.size() - at))) {
      sign = std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | word << 63);
      word >>= 1;
    }
  }
}

void Random::fill_direction(Span out) {
  double length = 0;
  while (length == 0) {
    fill_normal(out);
    length = euclidean_norm(out);
  }
  scale(1 / length, out, out);
}

void Random::archive(Archive& archive) {
  archive(position_, used_, block_[0], block_[1], block_[2], block_[3]);
  Archive::require(used_ <= block_.size());
}

}  // namespace rotund
