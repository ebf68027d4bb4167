#include "heapwright/model/model.hpp"

#include <algorithm>
#include <string>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"

namespace heapwright::model {
namespace {

/// One cycle allocates `room` nodes at a cost of `allocate` each, and its collection costs `fixed` plus
/// `reclaim` for each.
struct Cycle {
  double room;
  double allocate;
  double fixed;
  double reclaim;
};

Cycle cycle_of(const Parameters& p, Collector collector, double rho) {
  const Cycle sweeping{rho - 1, p.sweep_allocate, p.mark + rho * p.scan, p.sweep_reclaim};  // Equation 5.5.
  if (collector == Collector::kMarkSweep) return sweeping;
  // Equation 5.11. The room is not that of 5.2, since the copy reserve holds no new node.
  if (collector == Collector::kCopy) return {rho - 2, p.copy_allocate, p.copy, 0};
  // Equation 5.14. What escapes is copied, and fills the room once in 1/escape cycles, for mark-sweep to
  // free.
  return {rho - 1, p.pool_allocate, p.setup + p.escape * sweeping.fixed,
          p.pool_reclaim + p.escape * (p.copy + sweeping.reclaim)};
}

/// τo/τp, for a cycle with room.
double overhead(const Parameters& p, const Cycle& cycle, double lambda) {
  const double amdahl = p.serial + (1 - p.serial) / p.gc_threads;
  const double allocate = cycle.allocate + (p.concurrent > 0 ? p.barrier : 0);
  const double node_time = 1 / lambda + allocate;
  // Nodes made during concurrent work outlive it, and take room from the next cycle. At half of the room, the
  // collector never rests, and the program must wait for it.
  const double beside = p.concurrent * amdahl;
  const double floating = std::min(cycle.room / 2, beside * (cycle.fixed + cycle.reclaim * cycle.room) /
                                                       (node_time + beside * cycle.reclaim));
  const double nodes = cycle.room - floating;
  const double collecting = amdahl * (cycle.fixed + cycle.reclaim * nodes);
  const double hidden = (1 - p.contention) * floating * node_time;
  return (nodes * allocate + collecting - hidden) * lambda / nodes;
}

}  // namespace

void set_cost(Parameters& parameters, std::string_view name, double value) {
  std::vector<std::string_view> names;
  for (const Parameter& cost : kCosts) {
    if (cost.name == name) {
      parameters.*cost.member = value;
      return;
    }
    names.push_back(cost.name);
  }
  fail("{}", no_such("cost", name, names));
}

double Scenario::productivity(Collector collector, double rho) const {
  double time = 1;
  for (const Phase& phase : phases) {
    if (phase.rate == 0) continue;
    const Cycle cycle = cycle_of(parameters, collector, rho / phase.live);
    if (cycle.room <= 0) return 0;
    time += phase.weight * overhead(parameters, cycle, phase.rate * parameters.lambda);
  }
  return 1 / time;
}

}  // namespace heapwright::model
