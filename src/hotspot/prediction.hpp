#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "heapwright/hotspot/config.hpp"
#include "heapwright/hotspot/costs.hpp"
#include "heapwright/hotspot/workload.hpp"

namespace heapwright::hotspot {

enum class PauseKind : std::uint8_t { kMinor, kMixed, kFull };

struct Collection {
  PauseKind kind = PauseKind::kMinor;
  Bytes clock = 0;
  Bytes before = 0;
  Bytes after = 0;
  Bytes capacity = 0;
  double pause_ms = 0;
};

enum class Outcome : std::uint8_t {
  kOk,
  kOutOfMemory,
  kGaveUp,  ///< It passed `Trial::pause_limit_ms`, or `kMaxCollections`.
};
inline constexpr std::size_t kMaxCollections = 2'000'000;

/// What a JVM would do. Every time is an estimate.
struct Prediction {
  Outcome outcome = Outcome::kOk;
  Bytes allocated = 0;                  ///< Up to the failure, if there is one.
  std::uint64_t minor_collections = 0;  ///< Mixed and abandoned ones too, as in the log.
  std::uint64_t full_collections = 0;
  std::uint64_t concurrent_cycles = 0;
  std::uint64_t promotion_failures = 0;
  std::uint64_t humongous_objects = 0;
  Bytes promoted = 0;  ///< By young collections.
  double pause_total_ms = 0;
  double pause_max_ms = 0;
  std::vector<Collection> collections;
  std::vector<Bytes> promoted_by_site;
};

/// How a model is run.
struct Trial {
  /// Scales the program's time against the collector's, which is all that adaptive sizing goes by.
  double slowness = 1;
  double pause_limit_ms = std::numeric_limits<double>::infinity();
};

/// `workload` must be in `config`'s layout.
Prediction predict(const Workload& workload, const Config& config, const Costs& costs,
                   const Trial& trial = {});

struct Range {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

/// What the counts become if the program is 2.5 times as quick or as slow, or the heap 2% tighter or roomier.
struct Spread {
  Range minor;
  Range full;
};

Spread spread_of(const Prediction& prediction, const Workload& workload, const Config& config,
                 const Costs& costs);

/// The definition of the minimum heap: a run thrashes if it takes over five times as long as in a roomy heap.
inline constexpr double kThrashing = 5;

}  // namespace heapwright::hotspot
