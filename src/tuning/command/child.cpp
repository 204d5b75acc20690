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

namespace {

constexpr const char* kKeeper = "trap '' HUP INT QUIT TERM USR1 USR2; read line; kill -s KILL 0";

std::array<int, 2> open_pipe(const std::string& program) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse_file("open a pipe for", program);
  return ends;
}

/// In `group`, or in a new one for 0, and with no signal ignored or blocked. `end` becomes the
/// standard input or output, as `stream` says, and the other is /dev/null. This closes `end`.
pid_t spawn(std::vector<std::string> arguments, pid_t group, int stream, int end) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, end, stream);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO + STDOUT_FILENO - stream, "/dev/null",
                                   O_RDWR, 0);
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  pid_t process = -1;
  const int failure =
      posix_spawnp(&process, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  close(end);
  if (failure != 0)
    refuse("cannot run {}: {}", excerpt(arguments[0], 200),
           std::generic_category().message(failure));
  return process;
}

/// Returns the status of a process that has ended, which is then gone.
std::optional<int> reap(pid_t& process, const std::string& program) {
  int status = 0;
  if (process < 0 || waitpid(process, &status, WNOHANG | WUNTRACED) != process) return std::nullopt;
  if (!WIFSTOPPED(status)) {
    process = -1;
    return status;
  }
  if (WSTOPSIG(status) != SIGTTIN && WSTOPSIG(status) != SIGTTOU) return std::nullopt;
  refuse(
      "{} waits for the terminal, as it would for a password, and a tuned program has none; make "
      "it run without prompts",
      excerpt(program, 200));
}

}  // namespace

// The program leads the group, so that one which starts a group of its own, as timeout(1) does,
// stays in it.
Child::Child(std::vector<std::string> arguments) : name_(arguments[0]) {
  try {
    const auto output = open_pipe(name_);
    output_ = output[0];
    fcntl(output_, F_SETFL, O_NONBLOCK);
    process_ = spawn(std::move(arguments), 0, STDOUT_FILENO, output[1]);
    const auto lifeline = open_pipe(name_);
    lifeline_ = lifeline[1];
    keeper_ = spawn({"/bin/sh", "-c", kKeeper}, process_, STDIN_FILENO, lifeline[0]);
  } catch (...) {
    release();
    throw;
  }
}

Child::~Child() { release(); }

void Child::release() {
  if (process_ > 0) kill(-process_, SIGKILL);
  for (const pid_t process : {process_, keeper_}) {
    if (process > 0 && kill(process, SIGKILL) == 0) waitpid(process, nullptr, 0);
  }
  for (const int end : {output_, lifeline_}) {
    if (end >= 0) close(end);
  }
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
  // The terminal stops the whole group, so the keeper shows it even if the program ignores it.
  reap(keeper_, name_);
  const std::optional<int> status = reap(process_, name_);
  read_output();
  return status;
}

std::string Child::last_line() const {
  const std::string_view text = trimmed(tail_);
  return std::string(trimmed(text.substr(text.find_last_of("\r\n") + 1)));
}

}  // namespace rotund
