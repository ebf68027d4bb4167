#pragma once

#include <utility>
#include <vector>

namespace heapwright::gclog {

/// The most that pauses take of any window. Each span is a start and an end, in order and apart.
double most_stopped_ms(const std::vector<std::pair<double, double>>& spans_ms, double window_ms);

}  // namespace heapwright::gclog
