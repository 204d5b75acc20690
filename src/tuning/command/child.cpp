#include "tuning/command/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "core/refuse.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace rotund {

Child::Child(std::vector<std::string> arguments) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) refuse_file("open a pipe for", arguments[0]);
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  const int failure =
      posix_spawnp(&process_, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    refuse("cannot run {}: {}", excerpt(arguments[0], 200),
           std::generic_category().message(failure));
  }
  output_ = ends[0];
}

Child::~Child() {
  if (output_ >= 0) close(output_);
  if (process_ < 0) return;
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Child::read_output() {
  constexpr std::size_t kKept = 1 << 16;
  std::array<char, kKept> chunk;
  // A bounded number of reads, so that an endless talker still meets its time-out.
  for (int reads = 0; reads < 32 && output_ >= 0; ++reads) {
    const ssize_t got = read(output_, chunk.data(), chunk.size());
    if (got < 0) return;
    if (got == 0) close(std::exchange(output_, -1));
    tail_.append(chunk.data(), static_cast<std::size_t>(got));
    if (tail_.size() > 2 * kKept) tail_.erase(0, tail_.size() - kKept);
  }
}

std::optional<int> Child::advance() {
  int status = 0;
  const bool ended = waitpid(process_, &status, WNOHANG) == process_;
  read_output();
  if (!ended) return std::nullopt;
  process_ = -1;
  return status;
}

std::string Child::last_line() const {
  const std::string_view text = trimmed(tail_);
  return std::string(trimmed(text.substr(text.find_last_of("\r\n") + 1)));
}

}  // namespace rotund
