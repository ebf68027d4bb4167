#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "heapwright/sweep/execute.hpp"

namespace heapwright::sweep {

/// Runs that share one reading of the trace, on one thread.
struct Pass {
  sim::ObjectLayout layout{};
  std::vector<std::size_t> runs;
  double cost = 0;    ///< Roughly, in replays.
  double memory = 0;  ///< An estimate, in bytes.
};

/// This rank's share of the runs.
struct Schedule {
  std::vector<Pass> passes;  ///< The dearest first.
  std::size_t threads = 1;
};

/// Fewer passes decode less, and more of them use more threads and less memory. Which rank gets a run depends
/// only on the runs and the number of ranks.
Schedule schedule(const Subject& subject, std::span<const Run> runs, const Resources& resources);

}  // namespace heapwright::sweep
