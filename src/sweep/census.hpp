#pragma once

#include <cstdint>

#include "heapwright/heap/summary.hpp"

namespace heapwright::sweep {

/// What must be known of a trace to size its heaps, and to tell how much memory simulating them takes.
struct Census {
  heap::Volume allocated;
  std::uint64_t slots = 0;  ///< Of all objects. Zero if unknown.
  Bytes peak_live_bytes = 0;
  /// The same where an object of no bytes takes one, as in a simulation. No smaller heap is enough.
  Bytes least_heap = 0;
  trace::Ending ending;
};

/// One pass over a trace that has lifetimes.
Census take_census(const trace::Opener& open, const Progress& progress = no_progress);

/// As much of it as a summary tells.
Census census_of(const heap::Summary& summary);

}  // namespace heapwright::sweep
