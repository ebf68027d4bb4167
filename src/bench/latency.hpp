#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace heapwright::bench {

/// One request, as a probe records it.
struct Event {
  double start_ns = 0;
  double end_ns = 0;
};

inline constexpr double kSmoothingWindowNs = 100e6;

/// When requests would have arrived had clients not waited for the server: `starts`, which are in order,
/// each spread evenly over the window around it. The rate is thus local, so a slow drift makes no queue.
std::vector<double> smoothed_arrivals(std::span<const double> starts, double window);

/// Both in rising order.
struct Latencies {
  std::vector<double> simple_ms;
  std::vector<double> metered_ms;  ///< From the smoothed arrival, if that is before the start.
};

Latencies latencies_of(std::vector<Event> events, double window_ns = kSmoothingWindowNs);

/// By nearest rank, so a value that occurred. `sorted` is not empty.
double percentile(std::span<const double> sorted, double share);

/// Counts of durations, to within 1.1%. Bucket `n` is around 2^(n/32) nanoseconds.
struct Histogram {
  std::map<int, std::uint64_t> counts;

  void add(double ms);
  Histogram& operator+=(const Histogram& other);
  [[nodiscard]] std::uint64_t total() const;
  [[nodiscard]] double percentile_ms(double share) const;
};

}  // namespace heapwright::bench
