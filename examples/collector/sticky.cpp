// Generational collection without moving anything: "sticky mark bits" (Demers and others, 1990). A survivor
// stays marked, so marked means old, and a young collection stops wherever it meets a mark.
//
// Usage: sticky TRACE.hwt HEAP

#include <fmt/core.h>

#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/report/sim_result.hpp"
#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/remembered_set.hpp"
#include "heapwright/sim/simulate.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"
#include "heapwright/trace/native/reader.hpp"

using namespace heapwright;
using namespace heapwright::sim;

class Sticky final : public Collector {
 public:
  Sticky(Heap& heap, Settings& settings)
      : Collector(heap, {.stores = true}),
        allocator_(make_allocator(settings.allocator(AllocatorKind::kFirstFit), 0, heap.size())),
        tracer_(heap, settings.order()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = allocator_->allocate(object.size());
    if (address != kNoRoom) young_.push_back(&object);
    return address;
  }

  // A young collection never scans an old object, so it must be told where one points at a young one.
  void on_store(Object& holder, std::uint32_t slot, Object* /*old_target*/, Object* target) override {
    const bool old_to_young = holder.marked() && target != nullptr && !target->marked();
    if (heap_.count_barrier(old_to_young)) remembered_.add(holder, slot);
  }

  Scope collect(const Demand& demand) override {
    const bool full = demand.full || crowded_;
    if (full) {
      for (Object* object : old_) object->unmark();
      young_.insert(young_.end(), old_.begin(), old_.end());
      old_.clear();
    } else {
      remembered_.for_each([&](Object& holder, std::uint32_t slot) {
        heap_.scan(holder, slot, 1, [&](Object& target) { tracer_.add(target); });
      });
    }
    remembered_ = {};
    tracer_.mark_from_roots();

    for (Object* object : young_) {
      heap_.count_swept(*object);
      if (object->marked()) {
        old_.push_back(object);
      } else {
        reclaim(heap_, *allocator_, *object);
      }
    }
    young_.clear();
    crowded_ = heap_.used() > heap_.size() / 2;
    return full ? kFullCollection : kYoungCollection;
  }

  FreeSpace free_space() override { return allocator_->free_space(); }

 private:
  std::unique_ptr<Allocator> allocator_;
  Tracer tracer_;
  RememberedSet remembered_;
  std::vector<Object*> young_;
  std::vector<Object*> old_;
  bool crowded_ = false;  // Old garbage is piling up, so the next collection should be a full one.
};

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: sticky TRACE.hwt HEAP");
  const trace::Opener open = [&](trace::Parts parts) { return trace::native::open(argv[1], parts); };
  const Options options{.heap_bytes = parse_size(argv[2]).resolve(heap::peak_live_bytes(open)),
                        .final_collection = true,
                        .verify = true};

  const Result result = simulate(open, collector_type<Sticky>("sticky", "Sticky mark bits"), options);
  fmt::print("{}", report::sim_text(result, 10));
  if (result.outcome == Outcome::kOk) return 0;
  fmt::print(stderr, "{}\n", result.failure);
  return 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
