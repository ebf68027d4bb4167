#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace heapwright::bench {

/// In the order of `kMeasures`.
enum Measure : std::uint8_t {
  kWall,
  kCpu,
  kCpuLoad,
  kFirstIteration,
  kProcessTime,
  kOtherCpu,
  kWallOverhead,
  kCpuOverhead,
  kLimit,
  kPeakResident,
  kMeanResident,
  kHeapAfter,
  kAllocated,
  kAllocatedObjects,
  kPromoted,
  kPromotedShare,
  kCollections,
  kMinorCollections,
  kFullCollections,
  kConcurrentCycles,
  kMinorShare,
  kGcTime,
  kCollectionMean,
  kGcCpu,
  kGcIdleCpu,
  kPauseCount,
  kPauseTotal,
  kPauseCounter,
  kPauseMax,
  kStallCount,
  kStallTotal,
  kStallsPerCollection,
  kAssist,
  kMmu10,
  kMmu100,
  kMmu1000,
  kEvents,
  kLatency50,
  kLatency99,
  kLatency999,
  kLatency9999,
  kLatencyMax,
  kMetered50,
  kMetered99,
  kMetered999,
  kMetered9999,
  kMeteredMax,
  kMeasureCount,
};

enum class Unit : std::uint8_t { kSeconds, kMilliseconds, kBytes, kCount, kShare, kRatio };

struct MeasureName {
  std::string_view key;  ///< In stored results, JSON, CSV and claims.
  std::string_view label;
  Unit unit;
};

inline constexpr std::array<MeasureName, kMeasureCount> kMeasures{{
    {"wall_s", "Wall time", Unit::kSeconds},
    {"cpu_s", "CPU time", Unit::kSeconds},
    {"cpu_load", "Cores in use", Unit::kRatio},
    {"first_iteration_s", "First iteration", Unit::kSeconds},
    {"process_s", "Whole process", Unit::kSeconds},
    {"other_cpu_s", "CPU time of other processes", Unit::kSeconds},
    {"lbo_wall", "Lower-bound overhead, wall", Unit::kRatio},
    {"lbo_cpu", "Lower-bound overhead, CPU", Unit::kRatio},
    {"limit_bytes", "Limit read back", Unit::kBytes},
    {"peak_rss_bytes", "Peak memory", Unit::kBytes},
    {"mean_rss_bytes", "Mean memory", Unit::kBytes},
    {"heap_after_bytes", "Heap after a collection, median", Unit::kBytes},
    {"allocated_bytes", "Allocated", Unit::kBytes},
    {"allocated_objects", "Objects allocated", Unit::kCount},
    {"promoted_bytes", "Promoted", Unit::kBytes},
    {"promoted_share", "Share promoted", Unit::kShare},
    {"collections", "Collections", Unit::kCount},
    {"minor_collections", "Minor collections", Unit::kCount},
    {"full_collections", "Full collections", Unit::kCount},
    {"concurrent_cycles", "Concurrent cycles", Unit::kCount},
    {"minor_share", "Share of minor collections", Unit::kShare},
    {"gc_time_ms", "Time in collections", Unit::kMilliseconds},
    {"collection_mean_ms", "Mean collection", Unit::kMilliseconds},
    {"gc_cpu_s", "GC CPU time", Unit::kSeconds},
    {"gc_idle_cpu_s", "GC CPU time on idle cores", Unit::kSeconds},
    {"pause_count", "Pauses", Unit::kCount},
    {"pause_total_ms", "Total pause", Unit::kMilliseconds},
    {"pause_counter_ms", "Total pause, by the runtime's counter", Unit::kMilliseconds},
    {"pause_max_ms", "Longest pause", Unit::kMilliseconds},
    {"stall_count", "Allocation stalls", Unit::kCount},
    {"stall_total_ms", "Time in stalls", Unit::kMilliseconds},
    {"stalls_per_collection", "Stalls per collection", Unit::kRatio},
    {"assist_ms", "Pacing and assists", Unit::kMilliseconds},
    {"mmu_10ms", "MMU, 10 ms", Unit::kShare},
    {"mmu_100ms", "MMU, 100 ms", Unit::kShare},
    {"mmu_1s", "MMU, 1 s", Unit::kShare},
    {"events", "Events", Unit::kCount},
    {"latency_p50_ms", "Latency, median", Unit::kMilliseconds},
    {"latency_p99_ms", "Latency, 99%", Unit::kMilliseconds},
    {"latency_p999_ms", "Latency, 99.9%", Unit::kMilliseconds},
    {"latency_p9999_ms", "Latency, 99.99%", Unit::kMilliseconds},
    {"latency_max_ms", "Latency, worst", Unit::kMilliseconds},
    {"metered_p50_ms", "Metered latency, median", Unit::kMilliseconds},
    {"metered_p99_ms", "Metered latency, 99%", Unit::kMilliseconds},
    {"metered_p999_ms", "Metered latency, 99.9%", Unit::kMilliseconds},
    {"metered_p9999_ms", "Metered latency, 99.99%", Unit::kMilliseconds},
    {"metered_max_ms", "Metered latency, worst", Unit::kMilliseconds},
}};

inline std::optional<Measure> find_measure(std::string_view key) {
  for (std::size_t i = 0; i < kMeasures.size(); ++i) {
    if (kMeasures[i].key == key) return static_cast<Measure>(i);
  }
  return std::nullopt;
}

/// By `Measure`. What a runtime cannot give is empty, never zero.
using Figures = std::array<std::optional<double>, kMeasureCount>;

}  // namespace heapwright::bench
