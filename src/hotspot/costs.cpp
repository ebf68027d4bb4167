#include "heapwright/hotspot/costs.hpp"

namespace heapwright::hotspot {

CollectorCosts Costs::of(const Config& config) const {
  CollectorCosts costs = collectors[raw(config.collector)];
  if (config.collector == Collector::kSerial) return costs;
  // Amdahl's law. The serial share is an assumption: calibrate with the threads that you will have.
  const auto time = [](unsigned threads) { return 0.2 + 0.8 / threads; };
  const double scale = time(config.gc_threads) / time(gc_threads);
  for (Cost* cost : {&costs.young, &costs.full}) {
    cost->object_ns *= scale;
    cost->byte_ns *= scale;
  }
  costs.garbage_byte_ns *= scale;
  return costs;
}

Costs default_costs() {
  return {.collectors = {{{{0.2, 30, 0.3}, {2, 60, 0.2}, 0.1, {}},
                          {{0.3, 30, 0.3}, {3, 80, 0.2}, 0.01, {}},
                          {{0.6, 30, 0.3}, {3, 60, 0.2}, 0.01, {3, 80, 0.1}}}},
          .gc_threads = 2};
}

}  // namespace heapwright::hotspot
