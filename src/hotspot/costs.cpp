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
  return {.collectors = {{{{0.41, 64, 0.35}, {5.5, 90, 0.23}, 0.18, {}},
                          {{2.5, 33, 0.22}, {6.6, 81, 0.32}, 0.02, {}},
                          {{1.2, 51, 0.23}, {6.5, 77, 0.32}, 0.01, {6.5, 110, 0.2}}}},
          .gc_threads = 2};
}

}  // namespace heapwright::hotspot
