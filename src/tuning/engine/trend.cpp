#include "tuning/engine/trend.hpp"

#include <algorithm>
#include <bit>

namespace rotund {
namespace {

constexpr double kLeastResults = 6;

double chance_of_difference(const Moments& a, const Moments& b) {
  if (a.mean == b.mean) return 1;
  const double error = std::hypot(a.standard_error(), b.standard_error());
  // The squares of losses this small are lost, and the noise with them.
  if (std::max(std::abs(a.mean), std::abs(b.mean)) < 1e-140) return 1;
  if (error == 0) return 0;
  const double share = std::pow(a.standard_error() / error, 2);
  const double freedom =
      1 / (share * share / (a.count - 1) + (1 - share) * (1 - share) / (b.count - 1));
  return std::isfinite(error) ? student_tail((a.mean - b.mean) / error, freedom) : 1;
}

}  // namespace

void TrendLog::add(std::int64_t id, double loss) {
  const auto number = static_cast<std::uint64_t>(id);
  const auto dropped_bits = static_cast<std::size_t>(std::bit_width(number >> 4));
  const std::size_t block = 8 * dropped_bits + (number >> dropped_bits);
  if (block >= blocks_.size()) blocks_.resize(block + 1);
  blocks_[block].add(loss);
}

std::optional<Trend> TrendLog::trend(bool maximize) const {
  double told = 0;
  for (const Moments& block : blocks_) told += block.count;
  Moments recent;
  std::size_t end = blocks_.size();
  while (end > 0 && recent.count < std::max(kLeastResults, told / 4)) recent.merge(blocks_[--end]);

  // A fast gain shows against the first few results, and a faint one only against many. So windows
  // of doubling length are all tried, and the level is shared among them.
  std::vector<Moments> windows;
  Moments window;
  for (const Moments& block : std::span(blocks_).first(end)) {
    window.merge(block);
    const double wanted = windows.empty() ? kLeastResults : 2 * windows.back().count;
    if (window.count >= wanted && window.count <= told / 2) windows.push_back(window);
  }
  if (windows.empty()) return std::nullopt;
  const auto clear = std::ranges::find_if(windows, [&](const Moments& first) {
    return chance_of_difference(first, recent) * static_cast<double>(windows.size()) < 0.05;
  });
  const Moments& early = clear != windows.end() ? *clear : windows.back();
  Trend trend{.early_count = std::llround(early.count),
              .recent_count = std::llround(recent.count),
              .early_mean = early.mean,
              .recent_mean = recent.mean,
              .standard_error = std::hypot(early.standard_error(), recent.standard_error())};
  if (clear != windows.end()) {
    trend.verdict = (recent.mean > early.mean) == maximize ? Trend::Verdict::kImproved
                                                           : Trend::Verdict::kWorsened;
  }
  return trend;
}

}  // namespace rotund
