#pragma once

#include "heapwright/dist/collector.hpp"
#include "heapwright/dist/host.hpp"
#include "heapwright/dist/mutator.hpp"

namespace heapwright::dist {

/// The whole protocol, as a transport drives it: it takes messages, and between them runs when it can.
class Node {
 public:
  /// `audit` may be null.
  Node(NodeId id, const Options& options, Endpoint& endpoint, Program& program, Audit* audit)
      : host_(id, options, endpoint),
        collector_(host_, program.schedule().beats(), audit),
        mutator_(host_, collector_, program) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  void take(Message& message) {
    collector_.catch_up(message.header.stamp);
    if (is_collectors(message.header.kind)) return collector_.take(message);
    mutator_.take(message);
  }

  [[nodiscard]] bool can_run() { return mutator_.can_run() || collector_.marker().can_run(); }
  /// Gives the program and the marker a short slice of its one processor each.
  void run() {
    if (mutator_.can_run()) mutator_.run();
    if (collector_.marker().can_run()) collector_.marker().run();
  }
  [[nodiscard]] bool has_stopped() const { return collector_.has_stopped(); }

  /// Once it has stopped.
  NodeResult result() {
    NodeResult result = host_.result;
    result.totals.counts.entering_peak = host_.space.entering_peak();
    result.totals.counts.footprint_peak = host_.space.footprint_peak();
    for (const Object& object : host_.space.cells()) {
      if (object.in_use && object.id != kStatics.id()) result.totals.survivors.add(object.id, object.size);
    }
    return result;
  }

  // For checks.
  Host& host() { return host_; }
  Collector& collector() { return collector_; }

 private:
  Host host_;
  Collector collector_;
  Mutator mutator_;
};

}  // namespace heapwright::dist
