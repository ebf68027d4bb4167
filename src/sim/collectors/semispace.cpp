#include <utility>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

class Semispace final : public Collector {
 public:
  Semispace(Heap& heap, Settings& settings) : Collector(heap), tracer_(heap, settings.order()) {
    const AllocatorKind allocator = settings.allocator(AllocatorKind::kBump);
    current_ = std::make_unique<Space>(heap, allocator, 0, capacity());
    reserve_ = std::make_unique<Space>(heap, allocator, capacity(), capacity());
  }

  Address allocate(Object& object, ThreadId /*thread*/) override { return current_->allocate(object); }
  FreeSpace free_space() override { return current_->free_space(); }
  [[nodiscard]] Bytes capacity() const override { return heap_.size() / 2; }

  Scope collect(const Demand& /*demand*/) override {
    tracer_.add_roots();
    // What fitted in one half fits in the other.
    tracer_.run([&](Object& object) { return heap_.mark(object) && reserve_->take(object); });
    current_->finish_evacuation();
    std::swap(current_, reserve_);
    return kFullCollection;
  }

 private:
  Tracer tracer_;
  std::unique_ptr<Space> current_;
  std::unique_ptr<Space> reserve_;
};

}  // namespace

CollectorType semispace() {
  return collector_type<Semispace>("semispace",
                                   "Copies what is reachable from one half of the heap to the other");
}

}  // namespace heapwright::sim
