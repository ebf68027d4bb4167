#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/sim/cache/cache_model.hpp"
#include "heapwright/sim/layout.hpp"
#include "heapwright/sim/options.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/sweep/census.hpp"

namespace heapwright::sweep {

/// A simulation as users describe it. Sizes may be multiples of a peak that is not yet known.
struct Config {
  sim::Options options;
  Size heap;
  std::optional<Size> nursery;
  sim::ObjectLayout layout = sim::ObjectLayout::kTraced;
  std::optional<sim::CacheOptions> cache;

  [[nodiscard]] sim::Options resolve(Bytes peak_live_bytes) const {
    sim::Options resolved = options;
    resolved.heap_bytes = heap.resolve(peak_live_bytes);
    if (nursery) resolved.tuning.nursery = nursery->resolve(peak_live_bytes);
    return resolved;
  }
};

/// A trace, with its census in each layout that a run has.
struct Subject {
  trace::Opener open;
  std::map<sim::ObjectLayout, Census> censuses;
};

/// One simulation of a sweep.
struct Run {
  sim::Options options;
  sim::ObjectLayout layout = sim::ObjectLayout::kTraced;
  std::optional<sim::CacheOptions> cache_options;
  /// Its value on each axis of its grid, as the user wrote it. Empty where the axis does not apply.
  std::vector<std::string> choices;

  // `execute` fills these in.
  sim::Result result;
  sim::CacheResult cache;
};

}  // namespace heapwright::sweep
