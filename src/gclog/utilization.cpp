#include "heapwright/gclog/utilization.hpp"

#include <algorithm>

namespace heapwright::gclog {

// Some worst window begins where a pause does.
double most_stopped_ms(const std::vector<std::pair<double, double>>& spans_ms, double window_ms) {
  double most = 0;
  double whole = 0;  // Of the pauses from `first` to before `next`.
  for (std::size_t first = 0, next = 0; first < spans_ms.size(); ++first) {
    const double end = spans_ms[first].first + window_ms;
    if (spans_ms[first].second >= end) return window_ms;
    for (; next < spans_ms.size() && spans_ms[next].second <= end; ++next) {
      whole += spans_ms[next].second - spans_ms[next].first;
    }
    most = std::max(most, whole + (next < spans_ms.size() ? std::max(0.0, end - spans_ms[next].first) : 0));
    whole -= spans_ms[first].second - spans_ms[first].first;
  }
  return std::min(most, window_ms);
}

}  // namespace heapwright::gclog
