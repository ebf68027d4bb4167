#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/hotspot/forecaster.hpp"

namespace heapwright::hotspot {

struct Goals {
  std::optional<Bytes> memory;  ///< For the whole process, as a container's limit is.
  std::optional<double> max_pause_ms;
};

/// A heap size under a collector's default ratios.
struct CurvePoint {
  Bytes heap = 0;
  double pause_total_ms = 0;
  double pause_max_ms = 0;
};

struct CollectorAdvice {
  Collector collector{};
  Bytes min_heap = 0;
  Bytes ample_heap = 0;  ///< Twice as much would save under 2% of the run's time.
  Config config;         ///< What is advised.
  Prediction prediction;
  std::optional<Bytes> container;  ///< If the recording saw the memory outside the heap.
  bool within_memory = true;
  bool within_pause = true;
  std::vector<CurvePoint> curve;
  std::vector<Promoter> promoters;

  [[nodiscard]] bool meets_goals() const { return within_memory && within_pause; }
};

/// A concurrent collector must finish its cycle before the program has used up the free heap.
struct Headroom {
  std::string key;
  std::string title;
  Bytes live = 0;  ///< At the peak, in the collector's layout.
  Bytes headroom = 0;
  Bytes heap = 0;
  std::vector<std::string> flags;
};

struct Advice {
  Goals goals;
  unsigned jdk = 0;
  double mutator_ms = 0;
  std::optional<Bytes> non_heap;
  std::vector<CollectorAdvice> collectors;
  std::size_t best = 0;  ///< Among `collectors`.
  double peak_bytes_per_s = 0;
  std::vector<Headroom> concurrent;
  std::vector<std::string> caveats;
};

inline constexpr Bytes kMostLive = 400 * kGiB;

/// Throws an `Error` for a live size past `kMostLive`.
Advice advise(Forecaster& forecaster, const Goals& goals);

/// A size as a JVM flag takes it, such as "64m".
std::string flag_size(Bytes size);

}  // namespace heapwright::hotspot
