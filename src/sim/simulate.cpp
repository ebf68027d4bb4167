#include "heapwright/sim/simulate.hpp"

#include <algorithm>

#include "heapwright/sim/charts.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/engine.hpp"
#include "heapwright/sim/oracle.hpp"

namespace heapwright::sim {

Result simulate(const trace::Opener& open, const Options& options, const Progress& progress,
                std::span<Listener* const> listeners) {
  return simulate(open, find_collector(options.collector), options, progress, listeners);
}

Result simulate(const trace::Opener& open, const CollectorType& type, const Options& options,
                const Progress& progress, std::span<Listener* const> listeners) {
  // A collector without its barrier loses objects, and any figure from after that would be meaningless.
  const bool verify = options.verify || options.tuning.barrier == Barrier::kNone;
  const std::unique_ptr<Listener> oracle = verify ? make_oracle() : nullptr;
  TimelineRecorder timeline;
  OccupancyRecorder occupancy;

  std::vector<Listener*> all;
  if (oracle) all.push_back(oracle.get());
  all.push_back(&timeline);
  if (options.occupancy_map && options.heap_bytes > 0) all.push_back(&occupancy);
  all.insert(all.end(), listeners.begin(), listeners.end());

  Result result = Engine(open, type, options, all).run(progress);
  result.verified = verify && result.outcome != Outcome::kVerifyFailed;
  result.timeline = timeline.points();
  result.occupancy = occupancy.map();
  return result;
}

}  // namespace heapwright::sim
