#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::emit {

/// A program to start.
struct Invocation {
  std::vector<std::string> words;
  /// NAME=VALUE sets a variable, a bare NAME removes it, and PREFIX* removes all that start so. They apply in
  /// order, to this process's environment.
  std::vector<std::string> variables;
  std::filesystem::path directory;  ///< This process's, if empty.
  Bytes stack = 0;                  ///< The least that its first thread needs.
};

struct Supervision {
  std::optional<std::chrono::milliseconds> deadline;
  /// Called with the process's id about every `tick_period` while it runs. If it throws, the process is
  /// killed.
  std::function<void(int)> tick;
  std::chrono::milliseconds tick_period{50};
  Bytes output_limit = 64 * kMiB;  ///< Of each stream. Past it, the middle is dropped.
};

struct Outcome {
  int code = 0;
  int signal = 0;  ///< That killed it, if any.
  bool timed_out = false;
  double wall_s = 0;
  double user_s = 0;
  double system_s = 0;
  /// The kernel's figure, which is never below this process's own size when it started the child.
  Bytes peak_resident = 0;
  std::string out;
  std::string err;

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  /// "ended with status 1", "was killed by signal 9" or "timed out".
  [[nodiscard]] std::string ending() const;
};

/// Runs it with no input and no core dump, in a process group of its own. The group is killed at the
/// deadline, once the program ends, and when SIGINT, SIGTERM or SIGHUP ends this process. The program itself
/// is killed however this process dies. Threads may call this at once. It is an `Error` if the program cannot
/// be started.
Outcome run_process(const Invocation& invocation, const Supervision& supervision = {});

}  // namespace heapwright::emit
