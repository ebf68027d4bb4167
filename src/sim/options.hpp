#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "heapwright/base/units.hpp"
#include "heapwright/sim/work.hpp"

namespace heapwright::sim {

// Each list of names is in the order of its enumeration.

enum class AllocatorKind : std::uint8_t { kFirstFit, kNextFit, kSegregated, kBump };
inline constexpr std::array<std::string_view, 4> kAllocatorNames{"first-fit", "next-fit", "segregated",
                                                                 "bump"};

/// The order in which a trace reaches objects, and so the order in which a copying collector lays them out.
enum class Order : std::uint8_t { kBreadthFirst, kDepthFirst, kHierarchical };
inline constexpr std::array<std::string_view, 3> kOrderNames{"breadth-first", "depth-first", "hierarchical"};

/// `kNone` breaks the collector on purpose, to show what its barrier is for. It turns verification on.
enum class Barrier : std::uint8_t { kRememberedSet, kCards, kSnapshot, kIncrementalUpdate, kNone };
inline constexpr std::array<std::string_view, 5> kBarrierNames{"remembered-set", "cards", "snapshot",
                                                               "incremental-update", "none"};

/// How reference counting finds dead cycles.
enum class Cycles : std::uint8_t { kTrialDeletion, kBackupTrace, kNone };
inline constexpr std::array<std::string_view, 3> kCyclesNames{"trial-deletion", "backup-trace", "none"};

/// Where the liveness collector goes by access graphs. Elsewhere it goes by reachability.
enum class Policy : std::uint8_t { kFull, kNone, kNursery, kLarge, kDepth, kProfile, kAdaptive };
inline constexpr std::array<std::string_view, 7> kPolicyNames{"full",  "none",    "nursery", "large",
                                                              "depth", "profile", "adaptive"};

/// What a site is chosen for: the drag of its own objects, or with that of all beneath them.
enum class Rank : std::uint8_t { kDrag, kSubtree };
inline constexpr std::array<std::string_view, 2> kRankNames{"drag", "subtree"};

/// Whether the sites that can lead to a chosen one are chosen too.
enum class Ancestors : std::uint8_t { kMark, kIgnore };
inline constexpr std::array<std::string_view, 2> kAncestorsNames{"mark", "ignore"};

struct Knowledge;

/// What tunes a collector. Each has its own default for what is unset, and refuses what it has no use for.
/// Shares run from 0 to 1.
struct Tuning {
  std::optional<AllocatorKind> allocator;
  std::optional<Order> order;
  std::optional<Barrier> barrier;
  std::optional<Cycles> cycles;
  std::optional<double> compact_above;  ///< The fragmentation past which a collection compacts.
  std::optional<Bytes> nursery;
  std::optional<std::uint32_t>
      tenuring_age;  ///< An object is promoted when it survives this many collections.
  std::optional<Bytes> region_size;
  std::optional<double> mark_at;    ///< The share of the heap in use at which marking starts.
  std::optional<double> mark_rate;  ///< Bytes marked concurrently for each byte allocated.
  std::optional<Bytes> pool_size;
  std::optional<std::uint32_t> pools;  ///< The most that requests may have at once.
  std::optional<Policy> policy;
  std::optional<std::uint32_t> depth;  ///< How many links from a root access graphs are followed.
  std::optional<Bytes> large_size;
  std::optional<Bytes> idle;  ///< How long, on the clock, a large object must be unused to be suspect.
  std::optional<Rank> rank;
  std::optional<Ancestors> ancestors;
  std::optional<Bytes> collect_every;
  /// What the liveness collectors need besides the events: see liveness/knowledge.hpp. Others ignore it.
  std::shared_ptr<const Knowledge> knowledge;
};
inline constexpr std::uint32_t kMaxPools = 1 << 30;

struct Options {
  std::string collector;  ///< A name from `collector_types()`.
  Bytes heap_bytes = 0;
  Tuning tuning;
  /// Collect when an allocation would take the heap past this share of what the collector can fill.
  std::optional<double> watermark;
  bool final_collection = false;
  bool verify = false;
  bool occupancy_map = false;
  /// `Result::collections` stops at this many. The totals and the timeline cover them all.
  std::size_t max_listed_collections = std::numeric_limits<std::size_t>::max();
  CostModel costs;
  bool timeline = true;

  // These two matter only to `simulate_together`.
  bool replay = false;        ///< Trace the heap even where the trace's deaths would give the result.
  bool outcome_only = false;  ///< Roots need not be counted, so the work and times may come out too low.
};

}  // namespace heapwright::sim
