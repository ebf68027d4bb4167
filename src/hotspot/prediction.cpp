#include "heapwright/hotspot/prediction.hpp"

#include <algorithm>

#include "heapwright/hotspot/models/model.hpp"

namespace heapwright::hotspot {
namespace {

/// With about 2% more or less room for old objects, since no two runs keep quite the same alive.
Config nudged(Config config, int steps) {
  const Bytes unit =
      config.collector == Collector::kG1 ? config.region_size : generation_alignment(config.collector);
  const Bytes step = round_up(config.max_heap / 50, unit);
  if (steps < 0 && config.initial_heap < config.initial_young + 4 * step) return config;
  if (steps < 0 && config.max_heap < config.max_young + 4 * step) return config;
  for (Bytes* size : {&config.initial_heap, &config.max_heap}) *size += steps * step;
  config.min_heap = std::min(config.min_heap, config.initial_heap);
  return config;
}

}  // namespace

Prediction predict(const Workload& workload, const Config& config, const Costs& costs, const Trial& trial) {
  const Setup setup{workload, config, costs.of(config), trial};
  switch (config.collector) {
    case Collector::kSerial: return run_serial(setup);
    case Collector::kParallel: return run_parallel(setup);
    default: return run_g1(setup);
  }
}

Spread spread_of(const Prediction& prediction, const Workload& workload, const Config& config,
                 const Costs& costs) {
  Spread spread{{prediction.minor_collections, prediction.minor_collections},
                {prediction.full_collections, prediction.full_collections}};
  const auto widen = [](Range& range, std::uint64_t count) {
    range = {std::min(range.least, count), std::max(range.most, count)};
  };
  if (prediction.outcome != Outcome::kOk) return spread;
  for (const double slowness : {0.4, 1.0, 2.5}) {
    for (const int steps : {-1, 0, 1}) {
      if (slowness == 1 && steps == 0) continue;
      const Prediction other = predict(workload, nudged(config, steps), costs, {.slowness = slowness});
      if (other.outcome != Outcome::kOk) continue;
      widen(spread.minor, other.minor_collections);
      widen(spread.full, other.full_collections);
    }
  }
  return spread;
}

}  // namespace heapwright::hotspot
