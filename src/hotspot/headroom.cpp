#include "heapwright/hotspot/headroom.hpp"

#include <algorithm>

namespace heapwright::hotspot {
namespace {

/// A cycle marks and then relocates, and garbage made during one is freed only by the next.
constexpr double kPassesOverLive = 2;
constexpr double kCyclesOfHeadroom = 2;
constexpr double kShortestWindowMs = 100;  // The pace of a recording says little below this.
constexpr Bytes kLeastHeap = 32 * kMiB;    // Both keep pages or regions for each thread.

/// In bytes a millisecond, over the busiest stretch of at least `window_ms`.
double peak_rate(const Workload& workload, double window_ms) {
  double peak = static_cast<double>(workload.allocated) / workload.mutator_ms;
  auto first = workload.pace.begin();
  for (const Milestone& last : workload.pace) {
    const auto ms_since = [&](const Milestone& then) {
      return (last.share - then.share) * workload.mutator_ms;
    };
    while (first + 1 < workload.pace.end() && ms_since(first[1]) >= window_ms) ++first;
    if (ms_since(*first) >= window_ms)
      peak = std::max(peak, static_cast<double>(last.clock - first->clock) / ms_since(*first));
  }
  return peak;
}

}  // namespace

void estimate_headroom(Forecaster& forecaster, const Config& g1, Advice& advice) {
  const Workload& workload = forecaster.workload(g1);
  const auto objects = static_cast<double>(forecaster.summary().total.live_at_peak.objects);
  const double cycle_ms =
      kPassesOverLive * forecaster.basis().costs.of(g1).cycle.ms(objects, workload.peak_live);
  const double rate = peak_rate(workload, std::max(cycle_ms, kShortestWindowMs));
  advice.peak_bytes_per_s = rate * 1000;

  const auto add = [&](std::string key, std::string title, Bytes live, double unusable_share) {
    const double growth =
        static_cast<double>(live) / static_cast<double>(std::max<Bytes>(workload.peak_live, 1));
    const auto headroom = static_cast<Bytes>(kCyclesOfHeadroom * cycle_ms * rate * growth);
    const auto needed = static_cast<Bytes>(static_cast<double>(live + headroom) / (1 - unusable_share));
    const Bytes heap = round_up(std::max(kLeastHeap, needed), 16 * kMiB);
    std::vector<std::string> flags{key == "zgc" ? "-XX:+UseZGC" : "-XX:+UseShenandoahGC",
                                   "-Xms" + flag_size(heap), "-Xmx" + flag_size(heap)};
    advice.concurrent.push_back({std::move(key), std::move(title), live, headroom, heap, std::move(flags)});
  };
  // ZGC has no compressed references, and leaves pages alone that are up to a quarter garbage. Shenandoah
  // keeps a tenth free, and a twentieth for evacuation.
  const bool recorded = forecaster.basis().platform.layout.reference_size != 0;
  add("zgc", "ZGC",
      recorded
          ? heap::peak_live_bytes(sim::with_layout(forecaster.opener(), sim::ObjectLayout::kUncompressed))
          : workload.peak_live,
      0.25);
  add("shenandoah", "Shenandoah", workload.peak_live, 0.15);
}

}  // namespace heapwright::hotspot
