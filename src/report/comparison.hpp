#pragma once

#include <span>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/sim/heap_needs.hpp"
#include "heapwright/sim/result.hpp"

namespace heapwright::report {

/// How collectors fare on one trace. It is empty for a trace that allocates nothing.
struct Comparison {
  std::vector<sim::HeapNeed> needs;
  std::vector<sim::Result> replays;  ///< With their occupancy maps, and without their lists of collections.
};

/// Whether a trace is so small that a report can afford many replays of it.
bool is_small(const heap::Summary& summary);

/// Every collector for a small trace. Otherwise the three that lifetimes answer for, and `generational`.
std::vector<std::string> usual_collectors(const heap::Summary& summary);

/// Finds the heap needs, and replays the trace under each of `collectors` in a heap of `heap_bytes`. It uses
/// as many cores as memory allows.
Comparison compare_collectors(const trace::Opener& open, const heap::Summary& summary,
                              std::span<const std::string> collectors, Bytes heap_bytes,
                              const Progress& progress = no_progress);

}  // namespace heapwright::report
