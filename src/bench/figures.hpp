#pragma once

#include <string_view>
#include <vector>

#include "heapwright/bench/watcher.hpp"

namespace heapwright::bench {

/// Fills in the figures, pauses and latencies of a run that finished, from what was `seen` of it and from its
/// `output`. The outcome changes if those show that it passed a soft limit.
void add_figures(Invocation& invocation, const Harness& harness, Observation seen, std::string_view output,
                 std::vector<Event> events);

}  // namespace heapwright::bench
