#include "io/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace rotund {
namespace {

flock request(Descriptor::Lock kind, Descriptor::Bytes bytes) {
  constexpr std::array<short, 3> kTypes{F_UNLCK, F_RDLCK, F_WRLCK};
  flock wanted{};
  wanted.l_type = kTypes.at(static_cast<std::size_t>(kind));
  wanted.l_whence = SEEK_SET;
  wanted.l_start = bytes.start;
  wanted.l_len = bytes.count;
  return wanted;
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  // In the place of a closed standard stream, the file would get whatever is printed.
  if (number_ < 0 || number_ > STDERR_FILENO) return;
  close(std::exchange(number_, fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ < 0) return;
  lock(Lock::kNone, {0, 0});  // a forked child's copy of the descriptor would keep the locks
  close(number_);
}

bool Descriptor::is_at(const std::filesystem::path& path) const {
  struct stat own{}, named{};
  return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

std::int64_t Descriptor::size() const {
  struct stat own{};
  return fstat(number_, &own) == 0 ? own.st_size : 0;
}

std::string Descriptor::read(std::int64_t start, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(number_, bytes.data(), count, start);
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

bool Descriptor::lock(Lock kind, Bytes bytes) const {
  constexpr int kTries = 200;
  constexpr useconds_t kPause = 200;
  flock wanted = request(kind, bytes);
  for (int tries = 0; tries < kTries; ++tries) {
    if (fcntl(number_, F_OFD_SETLK, &wanted) == 0) return true;
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) return false;
    usleep(kPause);
  }
  errno = EAGAIN;
  return false;
}

bool Descriptor::is_locked_by_others(Bytes bytes) const {
  flock wanted = request(Lock::kExclusive, bytes);
  return fcntl(number_, F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

}  // namespace rotund
