#include "rotund/services/study.hpp"

#include <ostream>

#include "core/interrupt.hpp"
#include "core/refuse.hpp"
#include "io/files.hpp"
#include "tuning/open_study.hpp"
#include "tuning/store/memory_store.hpp"
#include "tuning/store/sqlite_store.hpp"
#include "tuning/study_report.hpp"

namespace rotund {
namespace {

constexpr std::string_view kSavedMark = "rotund study";

void require_history(const OpenStudy& study) {
  if (!study.durable()) refuse("a study in memory keeps no history; give it a path");
}

}  // namespace

OpenStudy& internals(Study& study) { return *study.open_; }

Study::Study(const StudyOptions& options) : open_(OpenStudy::open(options)) {}
Study::Study(std::unique_ptr<OpenStudy> open) : open_(std::move(open)) {}
Study::Study(Study&& other) noexcept = default;
Study& Study::operator=(Study&& other) noexcept = default;
Study::~Study() = default;

Ask Study::ask() {
  Ask next;
  ask(next);
  return next;
}

void Study::ask(Ask& ask) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.ask({&ask, 1}); });
}

std::vector<Ask> Study::ask_many(std::size_t count) {
  std::vector<Ask> asks;
  open_->transact(Access::kWrite, [&](StudyEngine& engine) {
    engine.check_room(count);
    asks.resize(count, {.action = Vector(dimension())});
    engine.ask(asks);
  });
  return asks;
}

void Study::tell(std::int64_t id, double loss) {
  const Tell one{id, loss};
  tell_many({&one, 1});
}

void Study::tell_many(std::span<const Tell> tells) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.tell(tells); });
}

void Study::abandon(std::int64_t id) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.abandon(id); });
}

StudyStatus Study::status() {
  open_->expire_overdue();
  StudyStatus status;
  open_->transact(Access::kRead, [&](StudyEngine& engine) { status = engine.status(); });
  return status;
}

const StudyOptions& Study::options() const { return open_->definition().options; }

std::size_t Study::dimension() const { return open_->definition().dimension; }

// A page at a time, and the visitor sees it between transactions, so a slow one holds up nobody.
void Study::history(const std::function<void(const PastAsk&)>& visitor) {
  constexpr std::size_t kPageNumbers = 200'000;
  require_history(*open_);
  open_->expire_overdue();
  std::int64_t end = 0;
  open_->transact(Access::kRead, [&](StudyEngine& engine) { end = engine.asked(); });
  const auto rows = static_cast<std::int64_t>(1 + kPageNumbers / (dimension() + 20));
  for (std::int64_t first = 0; first < end; first += rows) {
    const std::int64_t count = std::min(rows, end - first);
    std::vector<PastAsk> page;
    open_->transact(Access::kRead, [&](StudyEngine&) {
      open_->store().visit(first, count, [&](const Trial& trial) {
        page.push_back({trial.id, trial.fate, trial.explore, trial.asked_at,
                        trial.result != nullptr ? std::optional(trial.result->loss) : std::nullopt,
                        Vector(trial.settings.begin(), trial.settings.end())});
      });
    });
    Archive::require(std::ssize(page) == count);
    for (const PastAsk& ask : page) visitor(ask);
    Interruptible::check_waiting();
  }
}

void Study::export_csv(std::ostream& out) {
  require_history(*open_);
  const auto require_written = [&] {
    if (!out) refuse<FileError>("cannot write the export; the disk may be full");
  };
  out << history_header(open_->definition());
  history([&](const PastAsk& ask) {
    out << history_row(ask);
    require_written();
  });
  out.flush();
  require_written();
}

void Study::write_report(const std::filesystem::path& path) {
  require_history(*open_);
  check_output(path, options().path);
  const StudyStatus now = status();
  StudyReport report(open_->definition(), now);
  history([&](const PastAsk& ask) { report.add(ask); });
  write_file(path, report.html(options().path.filename().string()));
}

void Study::backup(const std::filesystem::path& path) {
  auto* file = dynamic_cast<SqliteStore*>(&open_->store());
  if (file == nullptr) refuse("a study in memory has no file to back up; save or pickle it");
  if (path.empty()) refuse("the backup needs a file name");
  if (!file->back_up(path))
    refuse(ErrorCode::kConflict, "{} exists already; remove it, or choose another name",
           path.string());
}

std::string Study::save() {
  auto* memory = dynamic_cast<MemoryStore*>(&open_->store());
  if (memory == nullptr)
    refuse("a durable study is saved already; open {} again", options().path.string());
  Definition kept = open_->definition();
  std::int64_t format = kStudyFormat;
  std::string definition = seal([&](Archive& archive) { archive(kept); });
  std::string state;
  open_->transact(Access::kRead, [&](StudyEngine& engine) {
    state = seal([&](Archive& archive) { archive(engine, *memory); });
  });
  Archive header;
  header(format, definition, state);
  return std::string(kSavedMark) + header.take();
}

Study Study::load(std::string_view bytes, std::shared_ptr<const ActionSet> custom_set) {
  if (!bytes.starts_with(kSavedMark)) refuse("these bytes are not a saved rotund study");
  Archive saved(bytes.substr(kSavedMark.size()));
  std::int64_t format = 0;
  saved(format);
  check_format(format, "the saved study");
  std::string sealed_definition;
  std::string state;
  saved(sealed_definition, state);
  Definition definition;
  unseal(sealed_definition, [&](Archive& archive) { archive(definition); });
  StudyOptions options;
  options.set.custom = std::move(custom_set);
  auto study = std::make_unique<OpenStudy>(stored_setup(std::move(definition), options), nullptr);
  auto& memory = dynamic_cast<MemoryStore&>(study->store());
  study->transact(Access::kRead, [&](StudyEngine& engine) {
    unseal(state, [&](Archive& archive) { archive(engine, memory); });
    Archive::require(engine.asked() == memory.size());
  });
  return Study(std::move(study));
}

}  // namespace rotund
