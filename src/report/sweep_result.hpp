#pragma once

#include <string>

#include "heapwright/report/chapter.hpp"
#include "heapwright/sweep/grid.hpp"
#include "heapwright/sweep/min_heap.hpp"

namespace heapwright::report {

// A row for each run.
std::string sweep_text(const sweep::Sweep& sweep);
std::string sweep_json(const sweep::Sweep& sweep);
std::string sweep_csv(const sweep::Sweep& sweep);

/// The time-space curves, whose shape web/curves/types.d.ts declares. It takes about 100 bytes a run.
Chapter curves_chapter(const sweep::Sweep& sweep);

// Both say what the answer guarantees.
std::string min_heap_text(const sweep::MinHeap& found);
std::string min_heap_json(const sweep::MinHeap& found);

}  // namespace heapwright::report
