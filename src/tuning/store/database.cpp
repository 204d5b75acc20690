#include "tuning/store/database.hpp"

#include <sqlite3.h>

#include <array>
#include <new>
#include <system_error>

#include "core/refuse.hpp"

namespace rotund {
namespace {

std::string address_of(const std::filesystem::path& path, Database::Mode mode) {
  std::string address = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    const bool special = c == '%' || c == '?' || c == '#';
    address += special ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  constexpr std::array kQueries{"?mode=rw&vfs=unix-none", "?mode=rw", "?mode=ro&vfs=unix-none",
                                "?mode=ro&immutable=1"};
  return address + kQueries.at(static_cast<std::size_t>(mode));
}

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const std::filesystem::path& path, Mode mode, std::string name)
    : name_(std::move(name)), mode_(mode) {
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(address_of(path, mode).c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(code);
  // Closing must write nothing to a file that turns out to be damaged or somebody else's.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // This keeps the log's index in memory, and not in a file that would belong to the reader.
  if (mode == Mode::kReadLog) execute("PRAGMA locking_mode = EXCLUSIVE");
  // Deleting the journal is what commits, and only EXTRA waits until that is on disk. Without
  // spilling, a journal is one run of pages, which is what leftovers.cpp reads.
  execute(
      "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON; "
      "PRAGMA cache_spill = OFF");
}

void Database::check(int code) const {
  switch (code & 0xFF) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_NOTADB:
      refuse("{} is not a rotund study", name_);
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      refuse<FileError>(ErrorCode::kBusy, "{} is locked by another process", name_);
    case SQLITE_FULL:
      refuse<FileError>(
          "cannot write {}: the disk is full; nothing was changed, so free some space and try "
          "again",
          name_);
    case SQLITE_READONLY:
      if (sqlite3_extended_errcode(connection_.get()) == SQLITE_READONLY_ROLLBACK) {
        refuse<FileError>("a write to {} was cut off; open it once as a user who may write it",
                          name_);
      }
      [[fallthrough]];
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM: {
      const int cause = sqlite3_system_errno(connection_.get());
      refuse<FileError>(
          "cannot use {}: {}; check the disk's free space and the rights to the file and its "
          "folder",
          name_, cause != 0 ? std::generic_category().message(cause) : sqlite3_errstr(code));
    }
    case SQLITE_TOOBIG:
      refuse("{}: a record is past SQLite's limit of 1 GB", name_);
    default:
      refuse(ErrorCode::kDamaged, "{} is damaged or cut short ({}); restore it from a copy", name_,
             sqlite3_errstr(code));
  }
}

void Database::execute(const char* sql) const {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t Database::single_number(const char* sql) const {
  Statement statement(*this, sql);
  return statement.next() ? statement.whole(0) : 0;
}

void Database::commit() const {
  const int code = sqlite3_exec(connection_.get(), "COMMIT", nullptr, nullptr, nullptr);
  const int detail = sqlite3_extended_errcode(connection_.get());
  const bool late = detail == SQLITE_IOERR_DELETE || detail == SQLITE_IOERR_DIR_FSYNC ||
                    (mode_ == Mode::kLog && detail == SQLITE_IOERR_FSYNC);
  if (code != SQLITE_OK && late) {
    refuse<FileError>(ErrorCode::kOutcomeUnknown,
                      "the disk failed at the end of a write to {}, which may or may not stand; "
                      "check the disk, and tell any loss again",
                      name_);
  }
  check(code);
}

std::int64_t Database::changes() const { return sqlite3_total_changes64(connection_.get()); }

void Database::roll_back() const noexcept {
  sqlite3* connection = connection_.get();
  for (sqlite3_stmt* open = nullptr; (open = sqlite3_next_stmt(connection, open)) != nullptr;)
    sqlite3_reset(open);
  if (sqlite3_get_autocommit(connection) == 0)
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

void Statement::Finaliser::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Statement::Statement(const Database& database, const char* sql) : database_(database) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.connection_.get(), sql, -1, &statement, nullptr));
  statement_.reset(statement);
}

bool Statement::next() {
  const int code = sqlite3_step(statement_.get());
  database_.check(code);
  if (code == SQLITE_DONE) reset();
  return code == SQLITE_ROW;
}

// Bytes are bound without a copy, which SQLite allows only while they live.
void Statement::reset() {
  sqlite3_reset(statement_.get());
  sqlite3_clear_bindings(statement_.get());
}

std::int64_t Statement::whole(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::bind(int position, std::int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), position, value));
}

void Statement::bind(int position, double value) {
  database_.check(sqlite3_bind_double(statement_.get(), position, value));
}

void Statement::bind(int position, std::string_view bytes) {
  database_.check(
      sqlite3_bind_blob64(statement_.get(), position, bytes.data(), bytes.size(), SQLITE_STATIC));
}

}  // namespace rotund
