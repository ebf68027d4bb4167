#pragma once

#include <memory>

#include "heapwright/sim/liveness/path_marker.hpp"
#include "heapwright/sim/liveness/sliding_space.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/sim/settings.hpp"

namespace heapwright::sim {

/// Says where a full collection goes by access graphs. A new policy is a subclass, and a name in `Policy`.
class LivenessPolicy {
 public:
  LivenessPolicy() = default;
  LivenessPolicy(const LivenessPolicy&) = delete;
  LivenessPolicy& operator=(const LivenessPolicy&) = delete;
  virtual ~LivenessPolicy() = default;

  /// Before the event takes effect.
  virtual void on_event(const trace::Event& /*event*/) {}
  /// Marks what is to survive, and names the collection.
  virtual std::string_view mark(PathMarker& marker, const SlidingSpace& space) = 0;
  /// After a collection that left too little room. True if another would look harder.
  virtual bool insist() { return false; }
};

std::unique_ptr<LivenessPolicy> make_policy(Policy policy, Heap& heap, Settings& settings);

}  // namespace heapwright::sim
