#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

class MarkSweep final : public Collector {
 public:
  MarkSweep(Heap& heap, Settings& settings)
      : Collector(heap),
        space_(heap, settings.allocator(AllocatorKind::kFirstFit), 0, heap.size()),
        tracer_(heap, settings.order()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override { return space_.allocate(object); }
  FreeSpace free_space() override { return space_.free_space(); }

  Scope collect(const Demand& /*demand*/) override {
    tracer_.mark_from_roots();
    space_.sweep();
    return kFullCollection;
  }

 private:
  Space space_;
  Tracer tracer_;
};

}  // namespace

CollectorType mark_sweep() {
  return collector_type<MarkSweep>("mark-sweep", "Marks what is reachable and frees the rest where it lies");
}

}  // namespace heapwright::sim
