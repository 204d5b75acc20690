#include "tuning/store/study_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "core/refuse.hpp"
#include "io/files.hpp"
#include "tuning/store/leftovers.hpp"

namespace rotund {
namespace {
namespace fs = std::filesystem;
using Lock = Descriptor::Lock;

/// What every SQLite locks, so other programs that read the study take turns with us.
constexpr Descriptor::Bytes kSqliteBytes{0x40000000, 512};
/// Held while waiting for those, or a busy process would take them again and again.
constexpr Descriptor::Bytes kQueue{kSqliteBytes.start + 1024, 1};
constexpr std::int64_t kPresences = std::int64_t{1} << 61;

void remove_leftovers(const fs::path& path) {
  std::error_code ignored;
  for (const std::string_view suffix : kDatabaseSuffixes)
    fs::remove(fs::path(path) += suffix, ignored);
}

DatabaseHeader header_of(const Descriptor& file) {
  return DatabaseHeader(file.read(0, DatabaseHeader::kBytes));
}

/// A journal is known by the counter, so two files must not count alike.
bool start_counter_at_random(const Descriptor& file) {
  const std::uint32_t start = std::random_device()();
  return pwrite(file.number(), &start, 4, DatabaseHeader::kCounterAt) == 4 &&
         pwrite(file.number(), &start, 4, DatabaseHeader::kCounterAgainAt) == 4;
}

}  // namespace

bool StudyFile::publish(const fs::path& path, const std::function<void(const fs::path&)>& fill) {
  std::error_code ignored;
  const auto taken = [&] { return fs::exists(fs::symlink_status(path, ignored)); };
  if (taken()) return false;
  const fs::path draft = fmt::format("{}.{:x}.part", path.string(), std::random_device()());
  const Descriptor folder(path.has_parent_path() ? path.parent_path() : ".", O_RDONLY);
  if (!folder) refuse_file("create", path);
  const Descriptor file(draft, O_RDWR | O_CREAT | O_EXCL);
  if (!file) refuse_file("create", path);
  const auto finish = [&] {
    flock(folder.number(), LOCK_UN);
    fs::remove(draft, ignored);
    remove_leftovers(draft);
  };
  bool created = false;
  try {
    fill(draft);
    if (!start_counter_at_random(file) || fsync(file.number()) != 0) refuse_file("create", path);
    // Processes that start together take turns, so only one of them creates the file.
    while (flock(folder.number(), LOCK_EX) != 0 && errno == EINTR) {
    }
    created = !taken();
    if (created) {
      check_no_database(path);
      remove_leftovers(path);  // of a deleted study
      if (std::rename(draft.c_str(), path.c_str()) != 0) refuse_file("create", path);
    }
    if (fsync(folder.number()) != 0 && errno != EINVAL) refuse_file("create", path);
  } catch (...) {
    finish();
    throw;
  }
  finish();
  return created;
}

StudyFile::StudyFile(const fs::path& path)
    : name_(path.string()), original_(path, O_RDONLY | O_NONBLOCK) {
  if (!original_) refuse_file("read the study", path);
  std::error_code error;
  const bool empty = fs::file_size(path, error) == 0;
  if (!error) path_ = fs::canonical(path, error);
  if (error) refuse<FileError>("cannot read the study {}: {}", name_, error.message());
  if (empty)
    refuse("{} is empty, so it is not a rotund study; remove it or choose another name", name_);
}

bool StudyFile::writable() const {
  return faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0 &&
         faccessat(AT_FDCWD, path_.parent_path().c_str(), W_OK, AT_EACCESS) == 0;
}

bool StudyFile::lock(const Descriptor& file, Lock kind, Descriptor::Bytes bytes) const {
  if (file.lock(kind, bytes)) return true;
  if (errno != EAGAIN) refuse_file("lock", name_);
  return false;
}

bool StudyFile::needs_log(const Descriptor& file) const {
  const DatabaseHeader header = header_of(file);
  return header.uses_log || header_in_journal(path_).value_or(header).uses_log;
}

std::optional<StudyFile::Turn> StudyFile::take_turn(Access access) const {
  const bool may_write = writable();
  const int cause = errno;
  Descriptor file(path_, may_write ? O_RDWR : O_RDONLY);
  const int open_cause = errno;
  if (!original_.is_at(path_)) {
    refuse<FileError>(ErrorCode::kNotFound,
                      "the study {} has been moved or removed since it was opened; open it again",
                      name_);
  }
  errno = file ? cause : open_cause;
  if (!file) refuse_file("open", name_);
  if (access == Access::kWrite && !may_write)
    refuse_file("write to the file and the folder of", name_);

  // A reader that may write also mends what a kill left, and retires a log.
  const auto mends = [&] {
    return may_write && (has_leftover(path_, "-journal") || needs_log(file));
  };
  const Lock kind = access == Access::kWrite || mends() ? Lock::kExclusive : Lock::kShared;
  if (!lock(file, kind, kQueue)) return std::nullopt;
  // Release 0.1 may have the file open, so SQLite does the locking, and the queue keeps ours apart.
  if (kind == Lock::kExclusive && needs_log(file)) return checked_turn(std::move(file), true);
  if (!lock(file, kind, kSqliteBytes)) return std::nullopt;
  file.lock(Lock::kNone, kQueue);
  if (kind == Lock::kShared ? mends() : needs_log(file)) return std::nullopt;
  return checked_turn(std::move(file), may_write);
}

StudyFile::Turn StudyFile::checked_turn(Descriptor file, bool may_write) const {
  const DatabaseHeader header = header_of(file);
  if (header.application_id != kApplicationId || header.page_size == 0)
    refuse("{} is not a rotund study", name_);
  const bool log_in_use = header.uses_log && file.is_locked_by_others(kSqliteBytes);
  if (!log_in_use) check_leftovers(path_, header, name_, may_write);
  const bool has_log = has_leftover(path_, "-wal");
  // SQLite notices missing pages, but not part of the last one.
  if (file.size() % header.page_size != 0 && !has_log && !has_leftover(path_, "-journal"))
    refuse(ErrorCode::kDamaged, "{} is damaged or cut short; restore it from a copy", name_);
  using enum Database::Mode;
  const Database::Mode reading = has_log ? kReadLog : kReadBare;
  const Database::Mode mode = !needs_log(file) ? kJournal : may_write ? kLog : reading;
  return {std::move(file), mode, header.counter};
}

std::int64_t StudyFile::presence() {
  if (presence_lock_) return presence_;
  std::random_device source;
  presence_ = std::uniform_int_distribution<std::int64_t>(0, kPresences - 1)(source);
  Descriptor file(path_, O_RDONLY);
  if (!file || !file.lock(Lock::kShared, {kPresences + presence_, 1})) refuse_file("lock", name_);
  presence_lock_ = std::move(file);
  return presence_;
}

bool StudyFile::is_present(std::int64_t number) const {
  return number >= 0 && number < kPresences &&
         original_.is_locked_by_others({kPresences + number, 1});
}

}  // namespace rotund
