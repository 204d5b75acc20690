#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace rotund {

/// A running program whose output is read for its last line. It gets a process group of its own,
/// which is killed if this object goes before the program has ended, even with its process.
class Child {
 public:
  /// No shell is involved. Refuses a program that cannot be started.
  explicit Child(std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// To wait on with poll(2); negative once the output has ended.
  int output() const { return output_; }
  /// Reads what is there, without waiting. Returns the status of waitpid(2) once it has ended.
  /// Refuses a program that waits for the terminal, which it can never get.
  std::optional<int> advance();
  /// The last that is not blank.
  std::string last_line() const;

 private:
  void read_output();

  void release();

  std::string name_;
  pid_t process_ = -1;
  int output_ = -1;
  /// A member of the group that kills it once nobody holds `lifeline_`.
  pid_t keeper_ = -1;
  int lifeline_ = -1;
  std::string tail_;
};

}  // namespace rotund
