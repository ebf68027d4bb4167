#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/marker.hpp"
#include "heapwright/sim/space.hpp"

namespace heapwright::sim {
namespace {

/// Mark-sweep that marks between the program's allocations. A cycle pauses twice: to shade the roots, and to
/// finish. If the heap fills first, the allocation stalls while the rest is marked.
class Concurrent final : public Collector {
 public:
  Concurrent(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true, .stores = true}),
        barrier_(settings.barrier({Barrier::kSnapshot, Barrier::kIncrementalUpdate, Barrier::kNone})),
        trigger_(static_cast<Bytes>(settings.mark_at(0.6) * static_cast<double>(heap.size()))),
        space_(heap, settings.allocator(AllocatorKind::kSegregated), 0, heap.size()),
        marker_(heap, settings.mark_rate(4)) {}

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = space_.allocate(object);
    if (address != kNoRoom && marker_.active() && barrier_ != Barrier::kIncrementalUpdate) object.premark();
    return address;
  }

  FreeSpace free_space() override { return space_.free_space(); }

  bool step(const Object& object, ThreadId /*thread*/) override {
    if (marker_.active()) return marker_.step(object.size());
    if (heap_.used() + object.size() > trigger_) marker_.start();
    return false;
  }

  void on_store(Object& holder, std::uint32_t /*slot*/, Object* old_target, Object* target) override {
    if (barrier_ == Barrier::kSnapshot) marker_.snapshot_barrier(old_target);
    if (barrier_ == Barrier::kIncrementalUpdate) marker_.update_barrier(holder, target);
  }

  Scope collect(const Demand& demand) override {
    // A cycle under way would keep what has died since it began.
    if (demand.full) marker_.abandon();
    const bool under_way = marker_.active();
    if (!under_way || barrier_ == Barrier::kIncrementalUpdate) marker_.shade_roots();
    marker_.finish();
    if (demand.cause == Cause::kPolicy) {
      heap_.concurrently([&] { space_.sweep(); });
      return {.name = "concurrent", .full = true};
    }
    space_.sweep();
    return under_way ? Scope{.name = "stall", .full = true, .stall = true} : kFullCollection;
  }

 private:
  Barrier barrier_;
  Bytes trigger_;
  Space space_;
  Marker marker_;
};

}  // namespace

CollectorType concurrent() {
  return collector_type<Concurrent>("concurrent", "Marks while the program runs, and stalls it if too late");
}

}  // namespace heapwright::sim
