#pragma once

#include <span>
#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/sim/heap_needs.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/sweep/grid.hpp"

namespace heapwright::report {

/// How collectors fare on one trace. It is empty for a trace that allocates nothing.
struct Comparison {
  std::vector<sim::HeapNeed> needs;
  std::vector<sim::Result> replays;  ///< With their occupancy maps, and without their lists of collections.
  sweep::Sweep curves;
};

/// What a report compares and draws curves of, unless told. Past a million objects, those are only collectors
/// that need no replay.
std::vector<std::string> usual_collectors(const heap::Summary& summary);
std::vector<std::string> usual_curves(const heap::Summary& summary);

/// Finds the heap needs, simulates each of `collectors` in a heap of `heap_bytes`, and each of `curves` in a
/// range of heaps. It uses as many cores as memory allows.
Comparison compare_collectors(const trace::Opener& open, const heap::Summary& summary,
                              std::span<const std::string> collectors, Bytes heap_bytes,
                              const Progress& progress = no_progress,
                              std::span<const std::string> curves = {});

}  // namespace heapwright::report
