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
  /// `name` is the study's, for messages.
  Database(const std::filesystem::path& path, bool create, std::string name);

  void execute(const char* sql) const;
  std::int64_t single_number(const char* sql) const;
  /// Ends a transaction, if SQLite has not already done so after a failure.
  void roll_back() const noexcept;
  /// Until this is called, closing writes nothing to a file that may be somebody else's.
  void adopt() const;

 private:
  friend class Statement;
  void check(int code) const;

  struct Closer {
    void operator()(sqlite3* connection) const;
  };
  std::string name_;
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
