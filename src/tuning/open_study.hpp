#pragma once

#include "tuning/engine/engine.hpp"
#include "tuning/study_setup.hpp"

namespace rotund {

/// What is behind a `Study`: an engine over a store.
class OpenStudy {
 public:
  /// In memory if `store` is null.
  OpenStudy(StudySetup setup, std::unique_ptr<Store> store);
  /// Creates or resumes.
  static std::unique_ptr<OpenStudy> open(const StudyOptions& options);

  const Definition& definition() const { return definition_; }
  bool durable() const { return durable_; }
  Store& store() { return *store_; }

  /// Calls `work(engine)` as one transaction.
  template <class Work>
  void transact(Access access, const Work& work) {
    store_->transact(access, state_, [&] { work(engine_); });
  }

  /// Writes only if an ask is overdue and the store allows it.
  void expire_overdue();

 private:
  Definition definition_;
  bool durable_;
  std::unique_ptr<Store> store_;
  StudyEngine engine_;
  Fields state_ = [this](Archive& archive) { archive(engine_); };
};

OpenStudy& internals(Study& study);

}  // namespace rotund
