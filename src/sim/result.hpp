#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "heapwright/sim/work.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::sim {

// Each list of names is in the order of its enumeration.

enum class Outcome : std::uint8_t { kOk, kOutOfMemory, kVerifyFailed };
inline constexpr std::array<std::string_view, 3> kOutcomeNames{"ok", "out-of-memory", "verify-failed"};

enum class Cause : std::uint8_t {
  kAllocation,  ///< An object did not fit.
  kWatermark,
  kPolicy,  ///< The collector chose the moment.
  kFinal,
};
inline constexpr std::array<std::string_view, 4> kCauseNames{"allocation", "watermark", "policy", "final"};

/// What a collection covered.
struct Scope {
  std::string_view name;  ///< In the collector's own terms, such as "young" or "mixed". A literal.
  bool full = false;      ///< The whole heap. Otherwise its kind is "minor".
  bool complete = false;  ///< It left no garbage, which verification checks.
  bool stall = false;     ///< An allocation had to wait for concurrent work to finish.

  [[nodiscard]] std::string_view kind() const { return full ? "full" : "minor"; }
};
inline constexpr Scope kFullCollection{.name = "full", .full = true, .complete = true};
inline constexpr Scope kYoungCollection{.name = "young"};

struct Collection {
  Scope scope;
  Cause cause{};
  std::uint64_t after_objects = 0;  ///< Allocations made before it.
  Bytes clock = 0;
  Bytes bytes_before = 0;
  /// What it left in the heap. That includes garbage unless its scope is complete.
  std::uint64_t live_objects = 0;
  Bytes live_bytes = 0;
  /// The share of free memory that it left outside the largest hole.
  double fragmentation = 0;
  /// Since the collection before it ended, so with the barriers and concurrent steps that led up to it.
  Work work;
  double pause_ms = 0;  ///< Modelled. The sum, where it stopped the program more than once.
};

/// Times are modelled, never measured: see `CostModel`.
struct Totals {
  std::uint64_t minor_collections = 0;
  std::uint64_t full_collections = 0;
  std::uint64_t stalls = 0;
  Work work;
  double max_fragmentation = 0;
  double pause_ms = 0;
  double max_pause_ms = 0;
  double concurrent_ms = 0;  ///< The collector's work outside pauses.
  double barrier_ms = 0;

  [[nodiscard]] std::uint64_t collections() const { return minor_collections + full_collections; }
  /// All that collection costs: pauses, concurrent work and barriers.
  [[nodiscard]] double gc_ms() const { return pause_ms + concurrent_ms + barrier_ms; }
  bool operator==(const Totals&) const = default;
};

/// What collection took in some part of a run.
struct Effort {
  Work work;
  std::uint64_t collections = 0;
  std::uint64_t pauses = 0;

  [[nodiscard]] double gc_ms(const CostModel& costs) const {
    return static_cast<double>(pauses) * costs.pause_ms({}) + costs.collector_ms(work) +
           costs.barrier_ms(work);
  }
};

/// What became of the pools of a collector that gives each request one.
struct PoolUse {
  Bytes size = 0;               ///< Of the last that was handed out.
  std::uint64_t most = 0;       ///< In use at once.
  std::uint64_t overflows = 0;  ///< Requests that allocated outside a pool.
  std::uint64_t escapes = 0;    ///< Requests whose pool still had something reachable at their end.
};

struct Requests {
  std::uint64_t count = 0;   ///< That ended.
  std::uint64_t paused = 0;  ///< Of those, the ones that were open during a pause.
  Effort inside;             ///< While any was open.
  Effort between;            ///< All the rest, with the set-up phase.
  std::optional<PoolUse> pools;
};

/// The bytes of all objects not yet freed, at a moment of the allocation clock.
struct TimelinePoint {
  Bytes clock = 0;
  Bytes used = 0;

  bool operator==(const TimelinePoint&) const = default;
};
inline constexpr std::size_t kMaxTimelinePoints = 2048;

/// Which addresses were occupied when.
struct OccupancyMap {
  static constexpr std::size_t kMaxCells = 128;
  static constexpr std::size_t kMaxSnapshots = 256;

  struct Snapshot {
    Bytes clock = 0;
    std::vector<std::uint8_t> percent;  ///< For each cell from address 0 up. It is 0 only for an empty cell.
  };

  Bytes cell_bytes = 0;
  std::vector<Snapshot> snapshots;  ///< In order, and about evenly spaced.
};

struct Result {
  std::string collector;
  Bytes heap_bytes = 0;
  /// The collector's tuning with its defaults filled in, as flag names and values.
  std::vector<std::pair<std::string, std::string>> settings;
  CostModel costs;

  Outcome outcome = Outcome::kOk;
  std::string failure;    ///< Where and why the run stopped, unless the outcome is ok.
  bool verified = false;  ///< The oracle watched, and found nothing wrong.
  trace::Ending ending;   ///< The trace's own, if the run got that far.

  std::uint64_t objects = 0;  ///< Allocated before the run ended.
  Bytes allocated_bytes = 0;
  std::uint64_t objects_at_end = 0;  ///< Not freed, garbage included.
  Bytes bytes_at_end = 0;

  Totals totals;
  /// For a trace with requests, unless the result came from its lifetimes alone.
  std::optional<Requests> requests;
  std::vector<Collection> collections;
  /// To be drawn as a line. Where collections are too many, it keeps the highest and lowest of each stretch.
  std::vector<TimelinePoint> timeline;
  OccupancyMap occupancy;  ///< Empty unless `Options::occupancy_map` is set.
};

/// `Result::failure` for an allocation, at `place` in the trace, that does not fit.
std::string no_room_text(std::string_view place, Bytes size, Bytes used, Bytes heap_bytes);

}  // namespace heapwright::sim
