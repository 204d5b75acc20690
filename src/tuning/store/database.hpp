#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

// The little of SQLite that studies use. Every failure is an `Error` in the user's terms.
namespace rotund {

class Database {
 public:
  enum class Mode : std::uint8_t {
    /// With a rollback journal, and no locks: the caller holds them.
    kJournal,
    /// With a write-ahead log and SQLite's own locks. It never waits for one.
    kLog,
    /// Reads the file and its log, and creates nothing. The caller holds the locks.
    kReadLog,
    /// The same, but blind to any log.
    kReadBare
  };

  /// The file must exist. `name` is the study's, for messages.
  Database(const std::filesystem::path& path, Mode mode, std::string name);

  void execute(const char* sql) const;
  std::int64_t single_number(const char* sql) const;
  void commit() const;
  /// Ends a transaction, if SQLite has not already done so after a failure.
  void roll_back() const noexcept;
  /// Rows written through this connection so far.
  std::int64_t changes() const;

 private:
  friend class Statement;
  void check(int code) const;

  struct Closer {
    void operator()(sqlite3* connection) const;
  };
  std::string name_;
  Mode mode_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  /// Starts afresh with these values, which must outlive the last `next`.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }
  /// True if there is a row to read.
  bool next();
  /// Lets go of the rows, and of the snapshot that they come from.
  void reset();

  std::int64_t whole(int column) const;
  double real(int column) const;
  std::string_view bytes(int column) const;

 private:
  void bind(int position, std::int64_t value);
  void bind(int position, double value);
  void bind(int position, std::string_view bytes);

  struct Finaliser {
    void operator()(sqlite3_stmt* statement) const;
  };
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, Finaliser> statement_;
};

}  // namespace rotund
