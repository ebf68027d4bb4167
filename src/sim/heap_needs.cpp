#include "heapwright/sim/heap_needs.hpp"

#include "heapwright/sim/heap_search.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::sim {
namespace {

Bytes mark_sweep_need(const trace::Opener& open, Bytes peak_live_bytes, const Progress& progress) {
  const auto probe = [&](std::span<const Bytes> sizes, const Progress& own) {
    std::vector<Run> runs;
    for (const Bytes size : sizes) {
      runs.push_back({{.collector = "mark-sweep",
                       .heap_bytes = size,
                       .max_listed_collections = 0,
                       .timeline = false,
                       .outcome_only = true}});
    }
    std::vector<bool> enough;
    for (const Result& result : simulate_together(open, runs, own))
      enough.push_back(result.outcome == Outcome::kOk);
    return enough;
  };
  for (const auto& [size, enough] : search_heaps({peak_live_bytes, kHeapNeedTolerance}, probe, progress)) {
    if (enough) return size;
  }
  return 0;
}

}  // namespace

std::vector<HeapNeed> heap_needs(const trace::Opener& open, Bytes peak_live_bytes, const Progress& progress) {
  return {{"mark-sweep", peak_live_bytes == 0 ? 0 : mark_sweep_need(open, peak_live_bytes, progress), false},
          {"mark-compact", peak_live_bytes, true},
          {"semispace", 2 * peak_live_bytes, true}};
}

}  // namespace heapwright::sim
