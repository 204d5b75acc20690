#pragma once

#include "rotund/services/study.hpp"
#include "tuning/engine/engine.hpp"
#include "tuning/history_columns.hpp"

namespace rotund {

/// What is behind a `Study`: an engine over a store.
class OpenStudy {
 public:
  /// `edition` is built from the last of the store's `definitions`. Without a store it is in
  /// memory.
  OpenStudy(std::vector<Definition> definitions, Edition edition, std::unique_ptr<Store> store);
  /// Creates or resumes.
  static std::unique_ptr<OpenStudy> open(const StudyOptions& options);

  /// As it was opened.
  const StudyOptions& options() const { return options_; }
  /// As it is now.
  Definition definition();
  std::size_t dimension() const { return engine_.dimension(); }
  /// A single ask or tell takes microseconds, and runs none of the user's code.
  bool quick() const { return !durable_ && engine_.quick() && dimension() <= kQuickDimension; }
  bool durable() const { return durable_; }
  Store& store() { return *store_; }

  /// Calls `work(engine)` as one transaction.
  template <class Work>
  void transact(Access access, const Work& work) {
    store_->transact(access, state_, [&] { work(engine_); });
  }

  /// Calls `begin` with the columns of all the asks that it then visits.
  void history(const std::function<void(const HistoryColumns&)>& begin,
               const std::function<void(const PastAsk&)>& visitor);

  /// Writes only if an ask is overdue and the store allows it.
  void expire_overdue();

 private:
  static constexpr std::size_t kQuickDimension = 1'000;

  StudyOptions options_;
  bool durable_;
  std::unique_ptr<Store> store_;
  StudyEngine engine_;
  Fields state_ = [this](Archive& archive) { archive(engine_); };
};

OpenStudy& internals(Study& study);

}  // namespace rotund
