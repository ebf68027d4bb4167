#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace heapwright::lift {

/// What a lifted program is made of.
struct Makeup {
  std::uint64_t threads = 1;
  std::uint64_t latches = 0;
  /// Places outside the heap's own structure where an object waits, between threads or methods.
  std::uint64_t hand_over_slots = 0;
  /// How many times an object goes through one, in a run.
  std::uint64_t hand_overs = 0;
  std::uint64_t runtime_roots = 0;
};

/// A program's text, not yet laid out.
struct Draft {
  std::string text;
  Makeup makeup;
  /// Pairs of a class's name in the trace and its name in the program.
  std::vector<std::pair<std::string, std::string>> renamings;
};

}  // namespace heapwright::lift
