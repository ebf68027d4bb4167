#pragma once

#include <cstdint>
#include <string>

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
};

}  // namespace heapwright::record
