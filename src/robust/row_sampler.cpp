#include "rotund/services/row_sampler.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "robust/samplers/sampler.hpp"

namespace rotund {

struct RowSampler::State {
  robust::SamplerPtr sampler;
};

struct RowSampler::Receipts {
  std::weak_ptr<State> owner;
  std::vector<robust::Draw> draws;
  bool told = false;
};

RowSampler::RowSampler(const RowSamplerOptions& options) {
  check_count("rows", static_cast<std::int64_t>(options.rows), 1, limits::kSampledRows);
  const Spec spec(options.kind);
  const robust::SamplerEntry& entry = find_kind(robust::sampler_kinds(), spec.kind(), "sampler");
  const Arguments no_stray_keys(spec, entry.kind);
  state_ = std::make_shared<State>(State{
      entry.make(robust::make_ambiguity(options.ambiguity), options.rows, Random(options.seed))});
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
  Vector weights = state_->sampler->row_weights();
  scale(1 / static_cast<double>(weights.size()), weights, weights);
  return weights;
}

}  // namespace rotund
