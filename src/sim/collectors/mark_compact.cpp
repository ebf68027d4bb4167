#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

class MarkCompact final : public Collector {
 public:
  MarkCompact(Heap& heap, Settings& settings)
      : Collector(heap),
        threshold_(settings.compact_above()),
        space_(heap, settings.allocator(threshold_ ? AllocatorKind::kFirstFit : AllocatorKind::kBump), 0,
               heap.size()),
        tracer_(heap, settings.order()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override { return space_.allocate(object); }
  FreeSpace free_space() override { return space_.free_space(); }

  Scope collect(const Demand& demand) override {
    tracer_.mark_from_roots();
    const bool compacted = space_.sweep_and_compact(threshold_, demand.size);
    return {.name = compacted ? "compact" : "sweep", .full = true, .complete = true};
  }

 private:
  std::optional<double> threshold_;
  Space space_;
  Tracer tracer_;
};

}  // namespace

CollectorType mark_compact() {
  return collector_type<MarkCompact>("mark-compact", "Marks what is reachable and slides it together");
}

}  // namespace heapwright::sim
