#include "tuning/store/database.hpp"

#include <sqlite3.h>

#include <new>
#include <system_error>

#include "core/refuse.hpp"

namespace rotund {
namespace {

constexpr int kPatienceSeconds = 60;

/// SQLite's own handler sleeps ever longer, which lets one busy process starve the others.
int wait_briefly(void* /*unused*/, int attempts) {
  sqlite3_sleep(1);
  return attempts < 1000 * kPatienceSeconds ? 1 : 0;
}

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const std::filesystem::path& path, bool create, std::string name)
    : name_(std::move(name)) {
  sqlite3* connection = nullptr;
  // An absolute path cannot be taken for a URI or for ":memory:".
  const int code = sqlite3_open_v2(
      std::filesystem::absolute(path).c_str(), &connection,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  connection_.reset(connection);
  check(code);
  sqlite3_busy_handler(connection, wait_briefly, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::adopt() const {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  execute("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON");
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
      refuse<FileError>(
          "{} stayed locked by another process for {} seconds; nothing was changed, so try again",
          name_, kPatienceSeconds);
    case SQLITE_FULL:
      refuse<FileError>(
          "cannot write {}: the disk is full; nothing was changed, so free some space and try "
          "again",
          name_);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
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
      refuse("{} is damaged or cut short ({}); restore it from a copy", name_,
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
