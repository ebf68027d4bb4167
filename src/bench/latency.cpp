#include "heapwright/bench/latency.hpp"

#include <algorithm>
#include <cmath>

namespace heapwright::bench {
namespace {

constexpr double kBucketsPerOctave = 32;

/// From 1. The allowance is for shares such as 0.99, which have no exact form.
std::uint64_t nearest_rank(std::uint64_t count, double share) {
  return std::clamp<std::uint64_t>(
      static_cast<std::uint64_t>(std::max(1.0, std::ceil(share * static_cast<double>(count) - 1e-6))), 1,
      count);
}

}  // namespace

std::vector<double> smoothed_arrivals(std::span<const double> starts, double window) {
  if (starts.empty() || starts.front() == starts.back()) return {starts.begin(), starts.end()};
  const double first = starts.front();
  const double last = starts.back();
  window = std::min(window, last - first);

  // Mirrored at both ends, or requests would seem to arrive before the run began.
  std::vector<double> all;
  for (std::size_t i = 1; i < starts.size() && starts[i] < first + window; ++i) {
    all.push_back(2 * first - starts[i]);
  }
  std::ranges::reverse(all);
  const std::size_t mirrored = all.size();
  all.insert(all.end(), starts.begin(), starts.end());
  for (std::size_t i = starts.size() - 1; i-- > 0 && starts[i] > last - window;) {
    all.push_back(2 * last - starts[i]);
  }

  // The count of arrivals rises at a rate that changes only where some start's window opens or closes.
  std::vector<double> arrivals;
  double time = all.front() - window / 2;
  double arrived = 0;
  for (std::size_t opened = 0, closed = 0; arrivals.size() < starts.size();) {
    const double closing = all[closed] + window / 2;
    const bool opens = opened < all.size() && all[opened] - window / 2 < closing;
    const double next = opens ? all[opened] - window / 2 : closing;
    const double rate = static_cast<double>(opened - closed) / window;
    while (arrivals.size() < starts.size()) {
      const double wanted = static_cast<double>(mirrored + arrivals.size()) + 0.5 - arrived;
      if (wanted > rate * (next - time)) break;
      arrivals.push_back(time + wanted / rate);
    }
    arrived += rate * (next - time);
    time = next;
    ++(opens ? opened : closed);
  }
  return arrivals;
}

Latencies latencies_of(std::vector<Event> events, double window_ns) {
  std::ranges::sort(events, {}, &Event::start_ns);
  std::vector<double> starts;
  for (const Event& event : events) starts.push_back(event.start_ns - events.front().start_ns);
  const std::vector<double> arrivals = smoothed_arrivals(starts, window_ns);
  Latencies latencies;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const double service = events[i].end_ns - events[i].start_ns;
    latencies.simple_ms.push_back(service / 1e6);
    latencies.metered_ms.push_back((service + std::max(0.0, starts[i] - arrivals[i])) / 1e6);
  }
  std::ranges::sort(latencies.simple_ms);
  std::ranges::sort(latencies.metered_ms);
  return latencies;
}

double percentile(std::span<const double> sorted, double share) {
  return sorted[nearest_rank(sorted.size(), share) - 1];
}

void Histogram::add(double ms) {
  ++counts[static_cast<int>(std::lround(kBucketsPerOctave * std::log2(std::max(1.0, ms * 1e6))))];
}

Histogram& Histogram::operator+=(const Histogram& other) {
  for (const auto& [bucket, count] : other.counts) counts[bucket] += count;
  return *this;
}

std::uint64_t Histogram::total() const {
  std::uint64_t sum = 0;
  for (const auto& [bucket, count] : counts) sum += count;
  return sum;
}

double Histogram::percentile_ms(double share) const {
  std::uint64_t rank = nearest_rank(std::max<std::uint64_t>(total(), 1), share);
  for (const auto& [bucket, count] : counts) {
    if (rank <= count) return std::exp2(bucket / kBucketsPerOctave) / 1e6;
    rank -= count;
  }
  return 0;
}

}  // namespace heapwright::bench
