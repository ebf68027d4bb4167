#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heapwright::record {

/// How a process ended.
struct Exit {
  int code = 0;
  int signal = 0;  ///< That killed it, if any.

  /// As a shell reports it.
  [[nodiscard]] int status() const { return signal != 0 ? 128 + signal : code; }
  /// Ends this process by the same signal, if there was one. Otherwise it returns the status.
  [[nodiscard]] int pass_on() const;
};

/// The user's program. It shares this process's standard streams and, while it runs, is sent the signals that
/// this process gets. There is one at a time.
class Program {
 public:
  /// `variables` are NAME=VALUE, and replace those of the same name in this process's environment.
  Program(std::vector<std::string> command, const std::vector<std::string>& variables);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  /// Waits for it.
  ~Program();

  /// Nothing while it runs.
  std::optional<Exit> poll();
  Exit wait();

 private:
  void reap(int options);

  int id_ = 0;
  std::optional<Exit> exit_;
};

}  // namespace heapwright::record
