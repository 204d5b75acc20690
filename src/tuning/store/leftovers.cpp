#include "tuning/store/leftovers.hpp"

#include <fcntl.h>

#include "core/archive.hpp"
#include "core/refuse.hpp"
#include "tuning/store/database.hpp"

namespace rotund {
namespace {
namespace fs = std::filesystem;

/// 0 beyond the end.
std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t size = 4) {
  std::uint32_t number = 0;
  for (std::size_t k = at; k < at + size && at + size <= bytes.size(); ++k)
    number = number << 8 | static_cast<unsigned char>(bytes[k]);
  return number;
}

std::int64_t commits_in_log(const fs::path& study) {
  constexpr std::int64_t kLogHeader = 32, kFrameHeader = 24;
  const Descriptor log(study.string() + "-wal", O_RDONLY);
  const std::string header = log.read(0, kLogHeader);
  std::int64_t commits = 0;
  for (std::int64_t at = kLogHeader;; at += kFrameHeader + big_endian(header, 8)) {
    const std::string frame = log.read(at, kFrameHeader);
    // Frames from before the log was last reset have another salt.
    if (std::ssize(frame) < kFrameHeader || frame.substr(8, 8) != header.substr(16, 8))
      return commits;
    if (big_endian(frame, 4) != 0) ++commits;
  }
}

/// Nothing if the file cannot be read that way.
std::optional<std::int64_t> revision_of(const fs::path& study, Database::Mode mode) try {
  return Database(study, mode, "").single_number("SELECT revision FROM state");
} catch (const Error& error) {
  if (error.code() != ErrorCode::kDamaged) throw;
  return std::nullopt;
}

/// Whether the rows agree with the counts at the start of the state.
bool is_whole(const fs::path& study) try {
  const Database database(study, Database::Mode::kReadLog, "");
  Statement check(database, "PRAGMA quick_check(1)");
  Statement counts(database,
                   "SELECT bytes, (SELECT count(*) FROM asks JOIN actions USING (id)), "
                   "(SELECT count(*) FROM asks WHERE fate = 1) FROM state");
  if (!check.next() || check.bytes(0) != "ok" || !counts.next()) return false;
  std::int64_t asked = 0, told = 0;
  Archive(counts.bytes(0))(asked, told);
  return asked == counts.whole(1) && told == counts.whole(2);
} catch (const Error& error) {
  if (error.code() != ErrorCode::kDamaged) throw;
  return false;
}

// Each commit raised the revision by one, so the file must be between the log's start and its end.
bool log_fits(const fs::path& study, bool thorough) {
  const auto last = revision_of(study, Database::Mode::kReadLog);
  // A file that was being brought up to date from its log may be unreadable alone.
  const auto own = revision_of(study, Database::Mode::kReadBare);
  if (!last || (own && (*own > *last || *own < *last - commits_in_log(study)))) return false;
  return !thorough || is_whole(study);
}

}  // namespace

DatabaseHeader::DatabaseHeader(std::string_view bytes)
    : uses_log(big_endian(bytes, 18, 1) == 2),
      counter(big_endian(bytes, kCounterAt)),
      page_size(big_endian(bytes, 16, 2) == 1 ? 1 << 16 : big_endian(bytes, 16, 2)),
      application_id(big_endian(bytes, 68)) {}

bool has_leftover(const fs::path& study, std::string_view suffix) {
  std::error_code absent;
  return fs::file_size(fs::path(study) += suffix, absent) > 0 && !absent;
}

std::optional<DatabaseHeader> header_in_journal(const fs::path& study) {
  const Descriptor journal(study.string() + "-journal", O_RDONLY);
  if (!journal) return std::nullopt;
  const std::string header = journal.read(0, 28);
  if (big_endian(header, 0) == 0) return std::nullopt;  // the study was not touched yet
  // Each record is a page's number, its old contents and a checksum.
  const std::int64_t stride = std::int64_t{big_endian(header, 24)} + 8;
  for (std::int64_t at = big_endian(header, 20); at < journal.size(); at += stride) {
    if (big_endian(journal.read(at, 4), 0) == 1)
      return DatabaseHeader(journal.read(at + 4, DatabaseHeader::kBytes));
  }
  return std::nullopt;
}

void check_leftovers(const fs::path& study, const DatabaseHeader& header, const std::string& name,
                     bool thorough) {
  const auto refuse_foreign = [&](std::string_view suffix) {
    refuse<FileError>(ErrorCode::kConflict,
                      "{1}{2} was left by a kill, and {0} has since been replaced or damaged; to "
                      "use {0} as it is "
                      "now, move {1}{2} away",
                      name, study.string(), suffix);
  };
  const std::optional<DatabaseHeader> before = header_in_journal(study);
  if (before && header.counter - before->counter > 1) refuse_foreign("-journal");
  if (has_leftover(study, "-wal") && !(header.uses_log && log_fits(study, thorough)))
    refuse_foreign("-wal");
}

}  // namespace rotund
