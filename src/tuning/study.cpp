#include "rotund/services/study.hpp"

#include <ostream>

#include "core/refuse.hpp"
#include "io/files.hpp"
#include "tuning/history_columns.hpp"
#include "tuning/open_study.hpp"
#include "tuning/options.hpp"
#include "tuning/store/memory_store.hpp"
#include "tuning/store/sqlite_store.hpp"
#include "tuning/study_report.hpp"

namespace rotund {
namespace {

constexpr std::string_view kSavedMark = "rotund study";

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

Ask Study::ask(const AskOptions& options) { return std::move(ask_many(1, options).front()); }

std::vector<Ask> Study::ask_many(std::size_t count) { return ask_many(count, {}); }

std::vector<Ask> Study::ask_many(std::size_t count, const AskOptions& options) {
  std::vector<Ask> asks;
  open_->transact(Access::kWrite, [&](StudyEngine& engine) {
    engine.check_room(count);
    asks.resize(count, {.action = Vector(dimension())});
    engine.ask(asks, options.worker);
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

void Study::tell(std::int64_t id, double loss, const GuardValues& guards) {
  const Tell one{id, loss};
  tell_many({&one, 1}, {&guards, 1});
}

void Study::tell_many(std::span<const Tell> tells, std::span<const GuardValues> guards) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.tell(tells, guards); });
}

void Study::abandon(std::int64_t id) {
  open_->transact(Access::kWrite,
                  [&](StudyEngine& engine) { engine.give_up(id, Fate::kAbandoned); });
}

void Study::fail(std::int64_t id) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.give_up(id, Fate::kFailed); });
}

void Study::correct(std::int64_t id, double loss, const GuardValues& guards) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.correct(id, loss, guards); });
}

std::int64_t Study::add(const NamedValues& parameters, double loss) {
  const Measurement one{parameters, loss};
  return add_many({&one, 1});
}

std::int64_t Study::add_many(std::span<const Measurement> measurements) {
  std::int64_t first = 0;
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { first = engine.add(measurements); });
  return first;
}

void Study::enqueue(const NamedValues& parameters) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.enqueue(parameters); });
}

void Study::change(const StudyOptions& options) {
  check_options(options);
  if (options.set.custom && !this->options().set.custom)
    refuse("a study cannot change to a custom set; start another, and add the results to it");
  open_->transact(Access::kWrite, [&](StudyEngine& engine) {
    Edition next = new_edition(changed_options(engine.definition().options, options));
    // Making the same change again, as a script may, must not cost what the learner has learnt.
    if (write_options(next.definition.options) != write_options(engine.definition().options))
      engine.change(std::move(next));
  });
}

void Study::confirm(const ConfirmOptions& options) {
  open_->transact(Access::kWrite, [&](StudyEngine& engine) { engine.confirm(options); });
}

StudyStatus Study::status() {
  open_->expire_overdue();
  StudyStatus status;
  open_->transact(Access::kRead, [&](StudyEngine& engine) { status = engine.status(); });
  return status;
}

const StudyOptions& Study::options() const { return open_->options(); }

std::vector<Parameter> Study::parameters() { return open_->definition().options.parameters; }

std::size_t Study::dimension() const { return open_->dimension(); }

void Study::history(const std::function<void(const PastAsk&)>& visitor) {
  open_->history([](const HistoryColumns&) {}, visitor);
}

void Study::export_csv(std::ostream& out) {
  const auto require_written = [&] {
    if (!out) refuse<FileError>("cannot write the export; the disk may be full");
  };
  std::optional<HistoryColumns> columns;
  open_->history([&](const HistoryColumns& all) { out << columns.emplace(all).csv_header(); },
                 [&](const PastAsk& ask) {
                   out << columns->csv_row(ask);
                   require_written();
                 });
  out.flush();
  require_written();
}

void Study::write_report(const std::filesystem::path& path) {
  check_output(path, options().path);
  open_->expire_overdue();
  std::optional<StudyReport> report;
  open_->transact(Access::kRead, [&](StudyEngine& engine) { report.emplace(engine); });
  history([&](const PastAsk& ask) { report->add(ask); });
  write_file(path,
             report->html(open_->durable() ? options().path.filename().string() : "in memory"));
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
  Archive header;
  open_->transact(Access::kRead, [&](StudyEngine& engine) {
    std::int64_t format = memory->format();
    std::vector<std::string> definitions;
    for (Definition definition : engine.definitions())
      definitions.push_back(seal([&](Archive& archive) { archive(definition); }));
    std::string state = seal([&](Archive& archive) { archive(engine, *memory); }, format);
    header(format);
    format == 1 ? header(definitions) : header.resizable(definitions);
    header(state);
  });
  return std::string(kSavedMark) + header.take();
}

Study Study::load(std::string_view bytes, std::shared_ptr<const ActionSet> custom_set) {
  if (!bytes.starts_with(kSavedMark)) refuse("these bytes are not a saved rotund study");
  Archive saved(bytes.substr(kSavedMark.size()));
  std::int64_t format = 0;
  saved(format);
  check_format(format, "the saved study");
  std::vector<std::string> sealed(1);
  std::string state;
  format == 1 ? saved(sealed) : saved.resizable(sealed);
  saved(state);
  std::vector<Definition> definitions;
  for (const std::string& each : sealed)
    unseal(each, [&](Archive& archive) { archive(definitions.emplace_back()); });
  Archive::require(!definitions.empty());
  const auto custom = std::move(custom_set);
  auto study =
      std::make_unique<OpenStudy>(definitions, stored_edition(definitions.back(), custom), nullptr);
  auto& memory = dynamic_cast<MemoryStore&>(study->store());
  memory.restore(definitions, format);
  study->transact(Access::kRead, [&](StudyEngine& engine) {
    unseal(state, [&](Archive& archive) { archive(engine, memory); }, format);
    Archive::require(engine.asked() == memory.size());
  });
  return Study(std::move(study));
}

}  // namespace rotund
