#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

namespace rotund {

/// An open file, and locks on its bytes. The locks belong to this descriptor and not to the
/// process, so they exclude other threads, and outlast the closing of any other descriptor of the
/// file. They and ordinary POSIX locks exclude each other.
class Descriptor {
 public:
  enum class Lock : std::uint8_t { kNone, kShared, kExclusive };
  struct Bytes {
    std::int64_t start, count;
  };

  Descriptor() = default;
  /// `flags` are those of open(2). On failure the result is false, and errno says why.
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  /// Whether `path` still leads to this file.
  bool is_at(const std::filesystem::path& path) const;
  std::int64_t size() const;
  /// Shorter where the file ends or fails.
  std::string read(std::int64_t start, std::size_t count) const;

  /// Waits for at most a twentieth of a second. On failure errno is EAGAIN if others hold the
  /// bytes, and something else if the file system has no locks.
  bool lock(Lock kind, Bytes bytes) const;
  bool is_locked_by_others(Bytes bytes) const;

 private:
  int number_ = -1;
};

}  // namespace rotund
