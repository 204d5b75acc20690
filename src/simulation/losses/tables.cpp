#include "simulation/losses/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/refuse.hpp"

namespace rotund {
namespace {

/// What the streams of one table share.
struct Rows {
  Table table;
  double sign;
  /// Each row's loss for its own best action.
  Vector least;
  /// Row k is the sum of the first k * kStride rows, and the last is the sum of all. A full table
  /// of prefix sums would double the memory.
  Matrix prefixes;
  static constexpr std::size_t kStride = 16;
};

class OrderedStream final : public LossStream {
 public:
  explicit OrderedStream(const Rows& rows) : rows_(rows), count_(rows.table.rows) {}

  double play(const Action& action, std::int64_t rounds) override {
    const std::size_t from = next_;
    const std::size_t end = from + static_cast<std::size_t>(rounds);
    const std::size_t laps = end < count_ ? 0 : end / count_;
    next_ = end - laps * count_;
    laps_ += laps;
    double loss = 0;
    const auto pay = [&](double weight, ConstSpan cost) { loss += weight * action.loss(cost); };
    if (end - from > Rows::kStride) {
      visit_prefix(laps, next_, 1, pay);
      visit_prefix(0, from, -1, pay);
    } else {
      for (std::size_t t = from; t < end; ++t) pay(1, rows_.table.row(t < count_ ? t : t % count_));
    }
    return rows_.sign * loss;
  }

  ConstSpan peek() override {
    cost_.resize(rows_.table.columns);
    scale(rows_.sign, rows_.table.row(next_), cost_);
    return cost_;
  }

  void total(Span sum) override {
    std::ranges::fill(sum, 0.0);
    visit_prefix(laps_, next_, rows_.sign,
                 [&](double weight, ConstSpan cost) { add_scaled(weight, cost, sum); });
  }

  double best_each_round() override {
    const auto sum = [](ConstSpan x) { return std::accumulate(x.begin(), x.end(), 0.0); };
    return static_cast<double>(laps_) * sum(rows_.least) + sum(ConstSpan(rows_.least).first(next_));
  }

 private:
  /// Visits weighted vectors that add up to `weight` times `laps` tables and `count` more rows.
  template <class Visit>
  void visit_prefix(std::size_t laps, std::size_t count, double weight, const Visit& visit) const {
    const Matrix& prefixes = rows_.prefixes;
    if (laps > 0) visit(weight * static_cast<double>(laps), prefixes.row(prefixes.rows - 1));
    visit(weight, prefixes.row(count / Rows::kStride));
    for (std::size_t i = count - count % Rows::kStride; i < count; ++i)
      visit(weight, rows_.table.row(i));
  }

  const Rows& rows_;
  std::size_t count_, next_ = 0, laps_ = 0;
  Vector cost_;
};

class ResampledStream final : public LossStream {
 public:
  ResampledStream(const Rows& rows, const Random& random)
      : rows_(rows),
        random_(random),
        counts_(rows.table.rows),
        total_(rows.table.columns),
        cost_(rows.table.columns) {
    uncounted_.reserve(rows.table.rows);
    refill();
  }

  double play(const Action& action, std::int64_t rounds) override {
    double loss = 0;
    for (auto left = static_cast<std::size_t>(rounds); left > 0;) {
      const auto part = std::span(drawn_).subspan(next_, std::min(left, drawn_.size() - next_));
      if (action.dense.empty()) {
        for (const std::uint32_t row : part) loss += rows_.table.row(row)[action.axis];
      } else {
        loss += sum_row_dots(rows_.table.values, part, action.dense);
      }
      left -= part.size();
      next_ += part.size();
      if (next_ == drawn_.size()) refill();
    }
    return rows_.sign * action.factor * loss;
  }

  ConstSpan peek() override {
    scale(rows_.sign, rows_.table.row(drawn_[next_]), cost_);
    return cost_;
  }

  void total(Span sum) override {
    settle();
    std::ranges::copy(total_, sum.begin());
  }

  double best_each_round() override {
    settle();
    return best_;
  }

 private:
  void count_played() {
    for (; counted_ < next_; ++counted_) {
      if (counts_[drawn_[counted_]]++ == 0) uncounted_.push_back(drawn_[counted_]);
    }
  }

  /// Adds each row once, however often it was drawn since the last time.
  void settle() {
    count_played();
    for (const std::uint32_t row : uncounted_) {
      const auto count = static_cast<double>(std::exchange(counts_[row], 0));
      add_scaled(rows_.sign * count, rows_.table.row(row), total_);
      best_ += count * rows_.least[row];
    }
    uncounted_.clear();
  }

  void refill() {
    count_played();
    counted_ = next_ = 0;
    // A word has bits enough for two rows of a small table.
    const std::size_t per_word = rows_.table.rows <= 1 << 12 ? 2 : 1;
    std::array<std::uint64_t, kBlock> words;
    const std::size_t count = kBlock / per_word;
    random_.fill_bits(std::span(words).first(count));
    for (std::size_t start = 0; start < kBlock; start += count) {
      for (std::size_t k = 0; k < count; ++k) {
        const SplitWord split = split_word(words[k], rows_.table.rows);
        drawn_[start + k] = static_cast<std::uint32_t>(split.index);
        words[k] = split.rest;
      }
    }
  }

  static constexpr std::size_t kBlock = 256;
  const Rows& rows_;
  Random random_;
  std::array<std::uint32_t, kBlock> drawn_{};
  std::size_t next_ = 0, counted_ = 0;
  std::vector<std::int64_t> counts_;
  std::vector<std::uint32_t> uncounted_;
  Vector total_, cost_;
  double best_ = 0;
};

class TableLosses final : public Losses {
 public:
  TableLosses(const Geometry& set, Table table, const TablePlay& play)
      : rows_{std::move(table), play.maximize ? -1.0 : 1.0},
        traits_{.unit = 0, .stationary = play.resample, .drawn = play.resample} {
    rows_.least.reserve(rows_.table.rows);
    for (std::size_t i = 0; i < rows_.table.rows; ++i) {
      const double most = set.support(rows_.table.row(i), {});
      const double least = set.symmetric() ? -most : set.least_loss(rows_.table.row(i));
      rows_.least.push_back(play.maximize ? -most : least);
      if (!(std::max(most, -least) < 1e150))
        refuse("row {} of the table is too large to add up; rescale it", i + 1);
      traits_.unit = std::max({traits_.unit, most, -least});
    }
    if (traits_.unit < 1e-300) traits_.unit = 1;
    if (!play.resample) sum_prefixes();
  }

  LossTraits traits() const override { return traits_; }
  std::unique_ptr<LossStream> stream(const Random& random) const override {
    if (traits_.drawn) return std::make_unique<ResampledStream>(rows_, random);
    return std::make_unique<OrderedStream>(rows_);
  }

 private:
  void sum_prefixes() {
    const Table& table = rows_.table;
    Matrix& prefixes = rows_.prefixes = Matrix((table.rows - 1) / Rows::kStride + 2, table.columns);
    for (std::size_t i = 0; i < table.rows; ++i) {
      const std::size_t k = i / Rows::kStride;
      combine(1, table.row(i), 1, prefixes.row(i % Rows::kStride == 0 ? k : k + 1),
              prefixes.row(k + 1));
    }
  }

  Rows rows_;
  LossTraits traits_;
};

}  // namespace

LossesPtr table_losses(const Geometry& set, Table table, const TablePlay& play) {
  if (table.rows > std::numeric_limits<std::uint32_t>::max())
    refuse("a table may have at most 2^32 - 1 rows");
  return std::make_shared<TableLosses>(set, std::move(table), play);
}

}  // namespace rotund
