#pragma once

#include <string>

#include "heapwright/base/units.hpp"

namespace heapwright::bench {

/// Where runs took place. What the system does not say is empty.
struct Machine {
  std::string host;
  std::string processor;
  unsigned cores = 0;  ///< Those that this process may use.
  Bytes memory = 0;
  std::string system;
  std::string kernel;
  std::string huge_pages;
  std::string governor;

  static Machine here();

  /// Whether times from the two can be set side by side.
  [[nodiscard]] bool is_like(const Machine& other) const {
    return processor == other.processor && cores == other.cores;
  }
  bool operator==(const Machine&) const = default;
};

/// Lets this process and its children use every core that the system allows it. `mpirun` binds a rank to one.
void unbind_from_cores();

/// A small file of /proc or /sys, or nothing if it cannot be read.
std::string system_file(const std::string& path);
/// What follows `key` at the start of a line of `text`, without the blanks, quotes or colon around it.
std::string value_after(const std::string& text, const std::string& key);

}  // namespace heapwright::bench
