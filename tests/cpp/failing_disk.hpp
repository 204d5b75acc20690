#pragma once

namespace rotund::testing {

/// While it lives, SQLite's writes, syncs, truncations and deletions for studies fail: the one
/// numbered `first` from 0 and, if `lasting`, all after it. A failed write leaves half its bytes.
class FailingDisk {
 public:
  FailingDisk(int first, bool lasting);
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk();

  static bool has_failed();
};

}  // namespace rotund::testing
