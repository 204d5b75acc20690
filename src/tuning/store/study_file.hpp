#pragma once

#include "io/descriptor.hpp"
#include "tuning/engine/store.hpp"
#include "tuning/store/database.hpp"

namespace rotund {

/// A study's file as the file system sees it: who may use it when, and how it comes to be.
///
/// SQLite's own locks belong to the process, and vanish when any code closes any descriptor of the
/// file. So it runs without them, and a `Turn` locks the same bytes through its own descriptor.
/// Between turns nothing is locked, and the file alone is the whole study.
class StudyFile {
 public:
  static constexpr std::uint32_t kApplicationId = 0x726F746E;  // "rotn"

  struct Turn {
    Descriptor lock;
    Database::Mode mode;
    /// Of the commits to the file, from an arbitrary start.
    std::uint32_t counter;
  };

  /// `fill` writes a database to the empty draft that it is given, which then appears at `path`
  /// whole or not at all. Returns false if something is there already.
  static bool publish(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path&)>& fill);

  explicit StudyFile(const std::filesystem::path& path);

  /// Absolute, and through no link.
  const std::filesystem::path& path() const { return path_; }
  /// As the user gave it.
  const std::string& name() const { return name_; }
  bool writable() const;

  /// Nothing if others kept the file for the moment that it waited.
  std::optional<Turn> take_turn(Access access) const;

  /// A number that `is_present` for as long as this object lives, and no longer than its process.
  std::int64_t presence();
  bool is_present(std::int64_t number) const;

 private:
  bool lock(const Descriptor& file, Descriptor::Lock kind, Descriptor::Bytes bytes) const;
  bool needs_log(const Descriptor& file) const;
  Turn checked_turn(Descriptor file, bool may_write) const;

  std::string name_;
  std::filesystem::path path_;
  /// Knows the file again, and keeps another from getting its inode.
  Descriptor original_;
  Descriptor presence_lock_;
  std::int64_t presence_ = 0;
};

}  // namespace rotund
