#include "rotund/services/row_sampler.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "robust/samplers/sampler.hpp"

namespace rotund {

namespace {

constexpr std::string_view kSamplerMark = "rotund row sampler";
constexpr std::int64_t kSamplerFormat = 1;

robust::Units units_of(const RowSamplerOptions& options) {
  check_count("rows", static_cast<std::int64_t>(options.rows), 1, limits::kSampledRows);
  if (!options.groups.empty() && options.groups.size() != options.rows) {
    refuse("there are {} groups for {} rows; give one for each", options.groups.size(),
           options.rows);
  }
  std::vector<std::int64_t> distinct = options.groups;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  std::vector<std::uint32_t> places(options.groups.size());
  std::ranges::transform(options.groups, places.begin(), [&](std::int64_t group) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, group) - distinct.begin());
  });
  return robust::Units(options.rows, {}, std::move(places));
}

void archive_options(Archive& archive, RowSamplerOptions& options) {
  archive(options.rows, options.ambiguity, options.kind, options.seed);
  archive.resizable(options.groups);
}

}  // namespace

struct RowSampler::State {
  /// With what "auto" stood for, so that a saved sampler outlives a change of that.
  RowSamplerOptions options;
  robust::Units units;
  robust::SamplerPtr sampler;
};

struct RowSampler::Receipts {
  std::weak_ptr<State> owner;
  std::vector<robust::Draw> draws;
  bool told = false;
};

RowSampler::RowSampler(const RowSamplerOptions& options)
    : state_(std::make_shared<State>(State{options, units_of(options)})) {
  const robust::Ambiguity set = robust::make_ambiguity(options.ambiguity, state_->units.grouped());
  const Spec spec(options.kind);
  const robust::SamplerEntry* entry = &find_kind(robust::sampler_kinds(), spec.kind(), "sampler");
  const Arguments no_stray_keys(spec, entry->kind);
  if (entry->make == nullptr)
    entry = &find_kind(robust::sampler_kinds(), set.is_ball() ? "bmd" : "exp3", "sampler");
  state_->options.ambiguity = set.spec;
  state_->options.kind = entry->kind.name;
  state_->sampler = robust::make_row_sampler(entry->make, set, state_->units, Random(options.seed));
}

RowSampler::Batch RowSampler::ask(std::size_t count) {
  check_count("count", static_cast<std::int64_t>(count), 1, limits::most_open_asks(1));
  Batch batch;
  batch.receipts_ = std::make_shared<Receipts>(Receipts{state_, std::vector<robust::Draw>(count)});
  batch.rows_.reserve(count);
  batch.weights_.reserve(count);
  for (robust::Draw& draw : batch.receipts_->draws) {
    draw = state_->sampler->draw();
    batch.rows_.push_back(static_cast<std::int64_t>(draw.row));
    batch.weights_.push_back(draw.weight);
  }
  return batch;
}

void RowSampler::tell(const Batch& batch, std::span<const double> losses) {
  Receipts* receipts = batch.receipts_.get();
  if (receipts == nullptr || receipts->owner.lock() != state_) {
    refuse("this batch did not come from this sampler; tell it to the one that was asked");
  }
  if (receipts->told) refuse("this batch was told already; ask for a new one");
  if (losses.size() != receipts->draws.size()) {
    refuse("there are {} losses for {} rows; tell one for each row, not their mean", losses.size(),
           receipts->draws.size());
  }
  for (std::size_t k = 0; k < losses.size(); ++k) {
    if (std::abs(losses[k]) <= 1e100) continue;
    refuse(
        "the loss of row {} is {}, but must be finite and at most 1e100; drop this batch, or lower "
        "the model's step",
        receipts->draws[k].row, losses[k]);
  }
  receipts->told = true;
  for (std::size_t k = 0; k < losses.size(); ++k)
    state_->sampler->tell(receipts->draws[k], losses[k]);
}

std::vector<double> RowSampler::row_weights() const {
  const Vector of_units = state_->sampler->weights();
  Vector room;
  const ConstSpan of_rows = state_->units.row_weights(of_units, room);
  Vector weights(of_rows.size());
  scale(1 / static_cast<double>(weights.size()), of_rows, weights);
  return weights;
}

std::string RowSampler::save() const {
  return std::string(kSamplerMark) + seal([&](Archive& archive) {
           std::int64_t format = kSamplerFormat;
           archive(format);
           archive_options(archive, state_->options);
           archive(*state_->sampler);
         });
}

RowSampler RowSampler::load(std::string_view bytes) {
  if (!bytes.starts_with(kSamplerMark)) refuse("these bytes are not a saved row sampler");
  RowSampler loaded({.rows = 1});
  unseal(bytes.substr(kSamplerMark.size()), [&](Archive& archive) {
    std::int64_t format = 0;
    archive(format);
    if (format != kSamplerFormat) {
      refuse(
          "the saved row sampler has format {}, and this release reads format {}; upgrade rotund",
          format, kSamplerFormat);
    }
    RowSamplerOptions options;
    archive_options(archive, options);
    // A wrong count must not claim gigabytes. Only even sampling keeps nothing for each row.
    Archive::require(options.rows <= bytes.size() ||
                     robust::make_ambiguity(options.ambiguity).is_mean());
    loaded = RowSampler(options);
    archive(*loaded.state_->sampler);
  });
  return loaded;
}

}  // namespace rotund
