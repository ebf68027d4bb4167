#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::record {

/// How much is recorded.
enum class Detail : std::uint8_t {
  kUses = 0,      ///< Loads and uses too, with repeats merged.
  kStores = 1,    ///< Only allocations and stores.
  kUnmerged = 2,  ///< Every access, with its offset and width.
};

/// What the agent is told.
struct Settings {
  Detail detail = Detail::kUses;
  std::uint64_t delay_ms = 0;
  /// For each of these, zero is no limit.
  std::uint64_t duration_ms = 0;
  std::uint64_t max_objects = 0;
  Bytes max_size = 0;  ///< Of the finished trace.
  /// If not empty, only a JVM whose main class or jar, with its arguments, contains this is recorded.
  std::string match;
  /// Repeated loads and uses are merged until some thread has allocated this much.
  Bytes merge_span = 32 * kKiB;
  /// A thread's stack is sampled about once in this much of its allocation. Zero is never.
  Bytes stack_span = 0;
  /// With `kStores`: classes that have one of these in their name get the hooks for uses all the same.
  std::vector<std::string> classes_with_uses;
  /// Whether calls are logged, apart from those that touch no reference.
  bool calls = false;
  /// A call of one of these, "a.b.C.method", is a request.
  std::vector<std::string> event_methods;
};

}  // namespace heapwright::record
