#pragma once

#include <string>
#include <vector>

#include "heapwright/base/progress.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

/// A heap in which a collector, with its default tuning, finishes a trace.
struct HeapNeed {
  std::string collector;
  Bytes heap_bytes = 0;
  /// If so, every smaller heap runs out and every larger one is enough. If not, fragmentation decides: a heap
  /// at most `kHeapNeedTolerance` smaller runs out, but sizes that were not tried may go either way.
  bool exact = false;
};
inline constexpr double kHeapNeedTolerance = 0.05;

/// For mark-sweep, mark-compact and semispace, in that order. The trace must have lifetimes.
///
/// The last two follow from the peak live size. The first is searched for in a few passes over allocations
/// and deaths alone, several sizes a pass.
std::vector<HeapNeed> heap_needs(const trace::Opener& open, Bytes peak_live_bytes,
                                 const Progress& progress = no_progress);

}  // namespace heapwright::sim
