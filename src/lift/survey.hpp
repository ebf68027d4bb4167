#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/lift/options.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::lift {

/// An object's id. Zero is null.
using Id = std::uint32_t;

inline constexpr Id kNever = ~Id{0};
/// A replay holds all of a trace in memory, at about 100 bytes an object.
inline constexpr std::uint64_t kMaxReplayedObjects = 50'000'000;
inline constexpr std::uint64_t kMaxReplayedEvents = 200'000'000;

/// What a first pass learns of the future of each object, by id.
struct Survey {
  trace::Header header;
  trace::Catalog catalog;
  trace::Ending ending;
  /// For a replay. With either, the pass was cut short.
  bool too_long = false;
  bool too_irregular = false;

  /// The first allocation that it does not live to see.
  std::vector<Id> death{0};
  /// The number of the last event for which `is_write` holds and that names it.
  std::vector<std::uint32_t> last_write{0};
  /// Likewise with `is_use`. Empty unless asked for.
  std::vector<std::uint64_t> last_use;
};

constexpr bool is_write(const trace::Event& event) { return event.op <= trace::Op::kCopy; }

/// A use that a replay does not have in any case, as it has the stores.
constexpr bool is_use(const trace::Event& event) {
  return part_of(event.op) == trace::kAccesses && event.object != ObjectId::kNull &&
         (event.flags & trace::kNotAUse) == 0;
}

Survey survey(const trace::Opener& open, const Options& options, const Progress& progress);

}  // namespace heapwright::lift
