#pragma once

#include "tuning/engine/definition.hpp"
#include "tuning/engine/history.hpp"
#include "tuning/store/database.hpp"
#include "tuning/store/sealed.hpp"

namespace rotund {

/// A study in one SQLite file, which several processes may share.
class StudyFile final : public TicketBook {
 public:
  /// The file appears whole or not at all. Returns false if it exists already.
  static bool create(const std::filesystem::path& path, Definition definition, const Fields& state);

  explicit StudyFile(const std::filesystem::path& path);

  const Definition& definition() const { return definition_; }

  /// Runs `work` as one transaction, after loading `state` if another process has changed it.
  /// If `changes`, the state is saved afterwards, and all is on disk when this returns. On any
  /// failure the file stays as it was, and the next transaction loads `state` again.
  void transact(bool changes, const Fields& state, const std::function<void()>& work);

  // Within a transaction.
  void add(std::int64_t id, double time, bool explore, ConstSpan action, Receipt& receipt) override;
  Ticket find(std::int64_t id) override;
  void close(std::int64_t id, Fate fate, double loss) override;
  /// Visits the asks from `first`, at most `count` of them.
  void visit(std::int64_t first, std::int64_t count,
             const std::function<void(const PastAsk&)>& visitor);

 private:
  static constexpr std::int64_t kStale = -1;

  Database database_;
  Definition definition_;
  Statement load_, save_, add_, add_action_, find_, close_;
  std::int64_t revision_ = kStale;
  Receipt receipt_;
};

}  // namespace rotund
