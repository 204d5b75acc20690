#include "failing_disk.hpp"

#include <sqlite3.h>

#include <limits>
#include <mutex>

namespace rotund::testing {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();
thread_local int steps = 0, first_failure = kNever;
thread_local bool lasts = false;

bool fails() {
  const int step = steps++;
  return lasts ? step >= first_failure : step == first_failure;
}

sqlite3_vfs real_system;
sqlite3_io_methods real_methods, failing_methods;

void prepare_methods(const sqlite3_io_methods& methods) {
  real_methods = failing_methods = methods;
  failing_methods.xWrite = [](sqlite3_file* to, const void* bytes, int size, sqlite3_int64 at) {
    if (!fails()) return real_methods.xWrite(to, bytes, size, at);
    real_methods.xWrite(to, bytes, size / 2, at);
    return SQLITE_IOERR_WRITE;
  };
  failing_methods.xSync = [](sqlite3_file* to, int how) {
    return fails() ? SQLITE_IOERR_FSYNC : real_methods.xSync(to, how);
  };
  failing_methods.xTruncate = [](sqlite3_file* to, sqlite3_int64 size) {
    return fails() ? SQLITE_IOERR_TRUNCATE : real_methods.xTruncate(to, size);
  };
}

int open_failing(sqlite3_vfs* system, const char* name, sqlite3_file* file, int flags, int* got) {
  const int code = real_system.xOpen(system, name, file, flags, got);
  if (code != SQLITE_OK) return code;
  static std::once_flag prepared;
  std::call_once(prepared, prepare_methods, *file->pMethods);
  file->pMethods = &failing_methods;
  return code;
}

int delete_failing(sqlite3_vfs* system, const char* name, int syncs) {
  if (fails()) return SQLITE_IOERR_DELETE;
  const int code = real_system.xDelete(system, name, syncs);
  return fails() ? SQLITE_IOERR_DIR_FSYNC : code;
}

// Files that are opened earlier could not be made to fail.
[[maybe_unused]] const bool installed = [] {
  sqlite3_vfs* system = sqlite3_vfs_find("unix-none");
  real_system = *system;
  system->xOpen = open_failing;
  system->xDelete = delete_failing;
  return true;
}();

}  // namespace

FailingDisk::FailingDisk(int first, bool lasting) {
  steps = 0;
  first_failure = first;
  lasts = lasting;
}

FailingDisk::~FailingDisk() { first_failure = kNever; }

bool FailingDisk::has_failed() { return steps > first_failure; }

}  // namespace rotund::testing
