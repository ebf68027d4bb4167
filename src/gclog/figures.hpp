#pragma once

// What runs add up to. As in a `Run`, what the log does not say is an empty optional.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "heapwright/gclog/log.hpp"

namespace heapwright::gclog {

/// Percentiles are by nearest rank, so each is a time that occurred.
struct Durations {
  static constexpr std::array<unsigned, 5> kPerMille{500, 900, 950, 990, 999};

  Durations() = default;
  explicit Durations(std::vector<double> all_ms);

  std::uint64_t count = 0;
  double total_ms = 0;
  double max_ms = 0;  ///< This and the percentiles mean nothing without a count.
  std::array<double, kPerMille.size()> percentiles_ms{};
};

/// The pauses, or the concurrent cycles, of one name.
struct Group {
  std::string_view name;
  std::uint64_t count = 0;
  Durations durations;  ///< Of those whose duration is known.
};

struct Cause {
  std::string_view name;
  std::uint64_t collections = 0;
  double pause_ms = 0;
};

/// The heap in use at the end of collections.
struct HeapAfter {
  Bytes least = 0;
  Bytes median = 0;
  Bytes most = 0;
  Bytes last = 0;
};

/// The least share that pauses left the program of any window of this length.
struct Utilization {
  double window_ms = 0;
  double share = 0;
};

struct LongPause {
  std::size_t run = 0;
  Pause pause;
};

struct Figures {
  std::vector<Collector> collectors;  ///< Each once.
  std::uint64_t cycle_count = 0;
  std::uint64_t unfinished = 0;
  std::uint64_t missing = 0;
  std::optional<double> elapsed_s;

  std::optional<Durations> pauses;   ///< All that were logged, nested or not.
  std::optional<double> stopped_ms;  ///< Their total, without the nested ones.
  std::optional<double> throughput;  ///< The share of the logged time outside pauses.
  std::vector<Utilization> utilization;
  std::vector<Group> pause_groups;  ///< By falling total, as are the next two.
  std::vector<Group> cycle_groups;
  std::vector<Cause> causes;
  std::vector<LongPause> longest;
  std::uint64_t minor_collections = 0;  ///< Pauses of the young or mixed kind.
  std::uint64_t full_collections = 0;
  std::uint64_t evacuation_failures = 0;

  std::optional<Durations> allocation_stalls;  ///< Only ZGC logs them.
  std::optional<Durations> relocation_stalls;
  std::optional<double> assist_ms;
  std::optional<Safepoints> safepoints;

  std::optional<HeapAfter> heap_after;
  std::optional<HeapAfter> heap_after_full;
  std::optional<Bytes> peak_used;
  std::optional<Bytes> max_heap;
  std::optional<Bytes> allocated;
  bool allocated_is_lower_bound = false;
  std::optional<double> allocation_rate;  ///< In bytes a second.
  std::optional<Bytes> promoted;          ///< The old generation's growth in young collections.
};

Figures figures_of(std::span<const Run> runs);

}  // namespace heapwright::gclog
