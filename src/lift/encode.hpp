#pragma once

#include <vector>

#include "heapwright/lift/grammar.hpp"

namespace heapwright::lift {

/// A script as steps.
struct Encoding {
  struct Thread {
    std::uint32_t arguments = 0;  ///< They are its stack at the start.
    bool has_children = false;
    /// In order, the object of each operation that acquires one, and the newest object at each wait.
    std::vector<Id> objects;
  };

  std::vector<Thread> threads;
  /// Each thread is between a `kCall` and a `kReturn`, so that it comes to be one step.
  Sequence sequence;
  std::uint32_t hand_overs = 0;
};

/// Finds where each object is last used, drops the loads and threads that do nothing, and names operands by
/// depth. It keeps the calls that leave at most one object in hand, and all requests. It empties the threads
/// of `script`.
Encoding encode(Script& script, const Survey& survey, Grammar& grammar);

}  // namespace heapwright::lift
