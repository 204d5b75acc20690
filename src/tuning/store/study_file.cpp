#include "tuning/store/study_file.hpp"

#include <unistd.h>

#include <cerrno>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "io/files.hpp"

namespace rotund {
namespace {
namespace fs = std::filesystem;

constexpr std::int64_t kApplicationId = 0x726F746E;  // "rotn"

constexpr const char* kSchema = R"(
  CREATE TABLE definition (bytes BLOB NOT NULL);
  CREATE TABLE state (revision INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE TABLE asks (id INTEGER PRIMARY KEY, fate INTEGER NOT NULL, loss REAL, asked_at REAL NOT NULL,
                     explore INTEGER NOT NULL, receipt BLOB);
  CREATE TABLE actions (id INTEGER PRIMARY KEY, action BLOB NOT NULL);
)";

std::string_view bytes_of(ConstSpan numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

void read_numbers(std::string_view bytes, Vector& numbers) {
  numbers.resize(bytes.size() / sizeof(double));
  Archive archive(bytes);
  archive(numbers);
  archive.require_end();
}

Fate fate_of(std::int64_t stored) {
  return static_cast<Fate>(
      stored_index(static_cast<double>(stored), static_cast<std::size_t>(Fate::kExpired) + 1));
}

void remove_with_journals(const fs::path& path) {
  std::error_code ignored;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"})
    fs::remove(path.string() + suffix, ignored);
}

Database open_study(const fs::path& path) {
  const std::string name = path.string();
  std::error_code error;
  const auto size = static_cast<std::int64_t>(fs::file_size(path, error));
  if (error) refuse<FileError>("cannot read the study {}: {}", name, error.message());
  if (size == 0)
    refuse("{} is empty, so it is not a rotund study; remove it or choose another name", name);
  Database database(path, false, name);
  if (database.single_number("PRAGMA application_id") != kApplicationId)
    refuse("{} is not a rotund study", name);
  check_format(database.single_number("PRAGMA user_version"), name);
  // SQLite notices missing pages, but not part of the last one. With a log, a checkpoint may be
  // under way or have met a full disk, and the log has the page.
  if (size % database.single_number("PRAGMA page_size") != 0 &&
      fs::file_size(name + "-wal", error) == 0) {
    refuse("{} is damaged or cut short; restore it from a copy", name);
  }
  database.adopt();
  return database;
}

Definition read_definition(const Database& database) {
  Statement select(database, "SELECT bytes FROM definition");
  Archive::require(select.next());
  Definition definition;
  unseal(select.bytes(0), [&](Archive& archive) { archive(definition); });
  return definition;
}

}  // namespace

bool StudyFile::create(const fs::path& path, Definition definition, const Fields& state) {
  // Processes that start together take turns, so only one of them creates the file.
  const File folder = lock_folder_of(path);
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) return false;

  const fs::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  remove_with_journals(draft);
  try {
    {
      const Database database(draft, true, path.string());
      database.adopt();
      database.execute(
          fmt::format("BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                      kApplicationId, kStudyFormat, kSchema)
              .c_str());
      const std::string sealed_definition = seal([&](Archive& archive) { archive(definition); });
      const std::string sealed_state = seal(state);
      Statement(database, "INSERT INTO definition VALUES (?)").with(sealed_definition).next();
      Statement(database, "INSERT INTO state VALUES (0, ?)").with(sealed_state).next();
      database.execute("COMMIT; PRAGMA journal_mode = WAL");
    }
    remove_with_journals(path);  // the log of a deleted study would be replayed into this one
    if (std::rename(draft.c_str(), path.c_str()) != 0) refuse_file("create", path);
  } catch (...) {
    remove_with_journals(draft);
    throw;
  }
  if (fsync(fileno(folder.get())) != 0 && errno != EINVAL) refuse_file("create", path);
  return true;
}

StudyFile::StudyFile(const fs::path& path)
    : database_(open_study(path)),
      definition_(read_definition(database_)),
      load_(database_, "SELECT revision, CASE WHEN revision != ? THEN bytes END FROM state"),
      save_(database_, "UPDATE state SET revision = ?, bytes = ?"),
      add_(database_, "INSERT INTO asks VALUES (?, 0, NULL, ?, ?, ?)"),
      add_action_(database_, "INSERT INTO actions VALUES (?, ?)"),
      find_(database_, "SELECT fate, loss, asked_at, receipt FROM asks WHERE id = ?"),
      close_(database_,
             "UPDATE asks SET fate = ?2, loss = CASE ?2 WHEN 1 THEN ?3 END, receipt = NULL WHERE "
             "id = ?1") {}

void StudyFile::transact(bool changes, const Fields& state, const std::function<void()>& work) {
  try {
    // A transaction that began by reading could not wait for its turn to write.
    database_.execute(changes ? "BEGIN IMMEDIATE" : "BEGIN");
    Archive::require(load_.with(revision_).next() && load_.whole(0) >= 0 &&
                     load_.whole(0) < limits::kRounds);
    if (load_.whole(0) != revision_) unseal(load_.bytes(1), state);
    revision_ = load_.whole(0);
    load_.reset();
    work();
    if (changes) {
      const std::string sealed = seal(state);
      save_.with(++revision_, sealed).next();
    }
    database_.execute("COMMIT");
  } catch (...) {
    revision_ = kStale;
    database_.roll_back();
    throw;
  }
}

void StudyFile::add(std::int64_t id, double time, bool explore, ConstSpan action,
                    Receipt& receipt) {
  add_.with(id, time, std::int64_t{explore ? 1 : 0}, bytes_of(receipt)).next();
  add_action_.with(id, bytes_of(action)).next();
}

Ticket StudyFile::find(std::int64_t id) {
  Archive::require(find_.with(id).next());
  read_numbers(find_.bytes(3), receipt_);
  const Ticket ticket{fate_of(find_.whole(0)), find_.real(1), find_.real(2), &receipt_};
  find_.reset();
  return ticket;
}

void StudyFile::close(std::int64_t id, Fate fate, double loss) {
  close_.with(id, static_cast<std::int64_t>(fate), loss).next();
}

void StudyFile::visit(std::int64_t first, std::int64_t count,
                      const std::function<void(const PastAsk&)>& visitor) {
  Statement select(
      database_,
      "SELECT id, fate, explore, asked_at, loss, action FROM asks JOIN actions USING (id) "
      "WHERE id >= ? ORDER BY id LIMIT ?");
  select.with(first, count);
  for (PastAsk ask; select.next();) {
    ask.id = select.whole(0);
    ask.fate = fate_of(select.whole(1));
    ask.explore = select.whole(2) != 0;
    ask.asked_at = select.real(3);
    ask.loss = select.real(4);
    read_numbers(select.bytes(5), ask.action);
    Archive::require(ask.action.size() == definition_.dimension);
    visitor(ask);
  }
}

}  // namespace rotund
