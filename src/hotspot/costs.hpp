#pragma once

#include <array>
#include <string>

#include "heapwright/hotspot/config.hpp"

namespace heapwright::hotspot {

/// What one kind of work takes, by the objects and bytes that it finds alive.
struct Cost {
  double fixed_ms = 0;
  double object_ns = 0;
  double byte_ns = 0;

  [[nodiscard]] double ms(double objects, Bytes bytes) const {
    return fixed_ms + (objects * object_ns + static_cast<double>(bytes) * byte_ns) / 1e6;
  }
};

struct CollectorCosts {
  Cost young;
  Cost full;
  double garbage_byte_ns = 0;  ///< What a full collection pays to pass over the dead.
  Cost cycle;                  ///< G1's concurrent cycle, which is no pause.
};

/// The model behind every pause estimate.
struct Costs {
  std::array<CollectorCosts, kCollectors.size()> collectors;
  unsigned gc_threads = 1;  ///< That Parallel and G1 had.
  unsigned jdk = 0;
  bool calibrated = false;  ///< On the user's machine.

  /// The costs of `config`'s collector, with its number of threads.
  [[nodiscard]] CollectorCosts of(const Config& config) const;
};

/// Taken from what `calibrate` gave for JDK 17 and 25 on the machine of docs/benchmarks.md.
Costs default_costs();

}  // namespace heapwright::hotspot
