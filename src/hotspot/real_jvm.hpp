#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heapwright::hotspot {

/// Runs a command in `directory` with no input, and its output sent to standard error. Gives its status, and
/// throws an `Error` if it is interrupted.
int run_aside(const std::vector<std::string>& command, const std::string& directory = ".",
              const std::vector<std::string>& variables = {});

/// A real run, in the terms of a `Prediction`.
struct Measurement {
  int status = 0;
  double wall_ms = 0;
  std::uint64_t minor_collections = 0;
  std::uint64_t full_collections = 0;
  double pause_total_ms = 0;
  double pause_max_ms = 0;
};

/// `command` with `flags` in place of those that chose its collector and sized its heap, if it is `java`.
std::vector<std::string> with_flags(const std::vector<std::string>& command,
                                    std::span<const std::string> flags);

/// Runs `command`, which is `java` or starts a JVM, under `flags`.
Measurement measure(const std::vector<std::string>& command, const std::string& directory,
                    std::vector<std::string> flags);

}  // namespace heapwright::hotspot
