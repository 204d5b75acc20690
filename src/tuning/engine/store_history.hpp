#pragma once

#include "tuning/engine/store.hpp"
#include "tuning/space/space.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund {

/// A store's trials as points of a space, for use within a transaction.
class StoreHistory final : public History {
 public:
  StoreHistory(Store& store, const Space& space) : store_(store), space_(space) {}

  std::int64_t size() const override { return store_.size(); }
  Trial find(std::int64_t id) const override { return store_.find(id); }
  bool played(std::int64_t id, Span point) const override {
    bool kept = false;
    store_.visit(id, 1, [&](const Trial& trial) {
      kept = trial.settings.size() == point.size() && space_.encode(trial.settings, point);
    });
    return kept;
  }

 private:
  Store& store_;
  const Space& space_;
};

}  // namespace rotund
