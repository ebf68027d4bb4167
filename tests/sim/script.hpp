#pragma once

#include <gmock/gmock.h>

#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/sim/simulate.hpp"
#include "heapwright/trace/memory.hpp"

namespace heapwright::testing {

/// A trace written event by event.
struct Script {
  trace::MemoryTrace trace;
  ThreadId thread{};
  std::uint64_t objects = 0;

  ObjectId make(Bytes size, std::uint32_t slots = 0, SiteId site = {}) {
    trace.events.push_back(trace::Event::allocate(thread, ObjectId{++objects}, site, size, slots));
    return ObjectId{objects};
  }
  ObjectId hold(ObjectId object) {
    trace.events.push_back(trace::Event::root_add(thread, object));
    return object;
  }
  void drop(ObjectId object) { trace.events.push_back(trace::Event::root_drop(thread, object)); }
  void link(ObjectId holder, std::uint32_t slot, ObjectId target) {
    trace.events.push_back(trace::Event::store(thread, holder, slot, target));
  }
  void begin_request() {
    trace.header.features |= trace::kHasRequests;
    trace.events.push_back({trace::Op::kRequestBegin, 0, thread});
  }
  void end_request() { trace.events.push_back({trace::Op::kRequestEnd, 0, thread}); }
  void litter(int count, Bytes size) {
    while (count-- > 0) make(size);
  }

  void add_deaths() { trace = trace::MemoryTrace::read(*heap::add_lifetimes(trace.open())); }
  [[nodiscard]] trace::Opener opener() const {
    return [this](trace::Parts parts) { return trace.open(parts); };
  }

  /// Under verification, which must pass.
  [[nodiscard]] sim::Result run(sim::Options options, sim::Listener* listener = nullptr) const {
    options.verify = true;
    sim::Result result =
        sim::simulate(opener(), options, no_progress, {&listener, listener != nullptr ? 1U : 0U});
    EXPECT_TRUE(result.verified) << result.failure;
    return result;
  }
};

}  // namespace heapwright::testing
