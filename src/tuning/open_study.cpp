#include "tuning/open_study.hpp"

#include "tuning/store/memory_store.hpp"
#include "tuning/store/sqlite_store.hpp"
#include "tuning/tuners/learner_tuner.hpp"

namespace rotund {

OpenStudy::OpenStudy(StudySetup setup, std::unique_ptr<Store> store)
    : definition_(std::move(setup.definition)),
      durable_(store != nullptr),
      // A user's set may throw in the middle of a learner's step.
      store_(store ? std::move(store)
                   : std::make_unique<MemoryStore>(definition_.options.set.custom != nullptr)),
      engine_(definition_, setup.set,
              make_learner_tuner(setup.plan, definition_.options.seed.value_or(0),
                                 definition_.maximizes()),
              *store_, durable_ || definition_.options.expire_after ? wall_clock : nullptr) {}

std::unique_ptr<OpenStudy> OpenStudy::open(const StudyOptions& options) {
  std::error_code ignored;
  const bool defined = !options.set.empty() || !options.parameters.empty();
  if (options.path.empty() || (defined && !std::filesystem::exists(options.path, ignored))) {
    auto fresh = std::make_unique<OpenStudy>(new_setup(options), nullptr);
    if (options.path.empty()) return fresh;
    SqliteStore::create(options.path, fresh->definition_, fresh->state_);
  }
  auto file = std::make_unique<SqliteStore>(options.path);
  StudySetup setup = stored_setup(file->definition(), options);
  auto study = std::make_unique<OpenStudy>(std::move(setup), std::move(file));
  study->transact(Access::kRead, [&](StudyEngine& engine) {
    Archive::require(engine.asked() == study->store_->size());
  });
  return study;
}

void OpenStudy::expire_overdue() {
  if (!definition_.options.expire_after || !store_->writable()) return;
  bool due = false;
  transact(Access::kRead, [&](StudyEngine& engine) { due = engine.has_overdue(); });
  if (due) transact(Access::kWrite, [](StudyEngine& engine) { engine.expire_overdue(); });
}

}  // namespace rotund
