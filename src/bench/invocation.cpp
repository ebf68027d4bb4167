#include "heapwright/bench/invocation.hpp"

#include <algorithm>

#include "heapwright/gclog/utilization.hpp"

namespace heapwright::bench {

double mutator_utilization(const std::vector<Pause>& pauses, double window_ms) {
  std::vector<std::pair<double, double>> spans_ms;
  for (const Pause& pause : pauses) {
    // Go's and V8's stamps are whole milliseconds, so pauses can seem to overlap.
    const double start = std::max(pause.start_ms, spans_ms.empty() ? 0 : spans_ms.back().second);
    spans_ms.emplace_back(start, start + pause.duration_ms);
  }
  return 1 - gclog::most_stopped_ms(spans_ms, window_ms) / window_ms;
}

}  // namespace heapwright::bench
