#include "tuning/open_study.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "core/refuse.hpp"
#include "tuning/options.hpp"
#include "tuning/store/memory_store.hpp"
#include "tuning/store/sqlite_store.hpp"

namespace rotund {

namespace {

/// Resuming accepts the options of any edition, or a change would lock out handles and scripts.
void check_resumable(const StudyOptions& given, const std::vector<Definition>& stored) {
  const auto check = [&](const Definition& definition) {
    check_same_options(spelt_like(given, definition), definition.options, given.path.string());
  };
  const auto accepts = [&](const Definition& definition) {
    try {
      check(definition);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  if (std::none_of(stored.begin(), stored.end() - 1, accepts)) check(stored.back());
}

}  // namespace

OpenStudy::OpenStudy(std::vector<Definition> definitions, Edition edition,
                     std::unique_ptr<Store> store)
    : options_(edition.definition.options),
      durable_(store != nullptr),
      // A user's set may throw in the middle of a learner's step.
      store_(store ? std::move(store)
                   : std::make_unique<MemoryStore>(edition.definition,
                                                   options_.set.custom != nullptr)),
      engine_(std::move(definitions), std::move(edition), *store_, durable_) {}

std::unique_ptr<OpenStudy> OpenStudy::open(const StudyOptions& options) {
  check_options(options);
  std::error_code ignored;
  const bool defined = !options.set.empty() || !options.parameters.empty();
  if (options.path.empty() || (defined && !std::filesystem::exists(options.path, ignored))) {
    Edition edition = new_edition(options);
    const Definition definition = edition.definition;
    auto fresh = std::make_unique<OpenStudy>(std::vector{definition}, std::move(edition), nullptr);
    if (options.path.empty()) return fresh;
    SqliteStore::create(options.path, definition, fresh->state_);
  }
  auto file = std::make_unique<SqliteStore>(options.path);
  const std::vector<Definition> stored = file->first_definitions();
  Edition edition = stored_edition(stored.back(), options.set.custom);
  check_resumable(options, stored);
  auto study = std::make_unique<OpenStudy>(stored, std::move(edition), std::move(file));
  study->options_.path = std::filesystem::absolute(options.path);
  study->transact(Access::kRead, [&](StudyEngine& engine) {
    Archive::require(engine.asked() == study->store_->size());
  });
  return study;
}

Definition OpenStudy::definition() {
  Definition now;
  transact(Access::kRead, [&](StudyEngine& engine) { now = engine.definition(); });
  return now;
}

// A page at a time, and the visitor sees it between transactions, so a slow one holds up nobody.
void OpenStudy::history(const std::function<void(const HistoryColumns&)>& begin,
                        const std::function<void(const PastAsk&)>& visitor) {
  constexpr std::size_t kPageNumbers = 200'000;
  expire_overdue();
  std::int64_t end = 0;
  std::vector<Definition> definitions;
  bool controls = false, workers = false;
  transact(Access::kRead, [&](StudyEngine& engine) {
    end = engine.asked();
    definitions = engine.definitions();
    controls = engine.safety() != nullptr;
    workers = controls && engine.safety()->workers().size() > 0;
  });
  if (!durable_ && definitions.back().options.parameters.empty())
    refuse("a study of a bare set in memory keeps no history; give it a path, or named parameters");
  begin(HistoryColumns(definitions, controls, workers));
  const auto rows = static_cast<std::int64_t>(1 + kPageNumbers / (dimension() + 20));
  for (std::int64_t first = 0; first < end; first += rows) {
    std::vector<PastAsk> page;
    transact(Access::kRead, [&](StudyEngine& engine) {
      first = std::max(first, store_->first_kept());
      const std::int64_t count = std::clamp<std::int64_t>(end - first, 0, rows);
      store_->visit(first, count,
                    [&](const Trial& trial) { page.push_back(engine.past_ask(trial)); });
      Archive::require(std::ssize(page) == count);
    });
    for (const PastAsk& ask : page) visitor(ask);
    Interruptible::check_waiting();
  }
}

void OpenStudy::expire_overdue() {
  bool due = false;
  transact(Access::kRead, [&](StudyEngine& engine) { due = engine.has_overdue(); });
  if (due && store_->writable())
    transact(Access::kWrite, [](StudyEngine& engine) { engine.expire_overdue(); });
}

}  // namespace rotund
