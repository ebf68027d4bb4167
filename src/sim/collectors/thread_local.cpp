#include <algorithm>
#include <vector>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// Thread-local heaps with dynamic escape monitoring (Domani and others, 2002). An object is local to the
/// thread that made it until anything else can reach it. It is then shared for good, with all that it
/// reaches. So only a thread's own roots and objects reach its local ones, and it can collect those alone.
/// Nothing moves.
///
/// An object's tag is its owner's id plus one, or `kShared`.
class ThreadLocal final : public Collector {
 public:
  ThreadLocal(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true, .stores = true, .roots = true}),
        allocator_(make_allocator(settings.allocator(AllocatorKind::kSegregated), 0, heap.size())),
        quota_(settings.nursery(heap.size() / 8, heap.size())),
        tracer_(heap, settings.order()),
        sharer_(heap, Order::kBreadthFirst) {}

  Address allocate(Object& object, ThreadId thread) override {
    const Address address = allocator_->allocate(object.size());
    if (address == kNoRoom) return kNoRoom;
    object.tag = tag_of(thread);
    Local& local = locals_[raw(thread)];
    local.objects.push_back(&object);
    local.allocated += object.size();
    return address;
  }

  FreeSpace free_space() override { return allocator_->free_space(); }

  bool step(const Object& /*object*/, ThreadId thread) override {
    if (raw(thread) >= locals_.size()) locals_.resize(raw(thread) + 1);
    const Local& local = locals_[raw(thread)];
    // A thread that keeps much to itself waits longer, or it would mark the same objects over and over.
    return local.allocated > std::max(quota_, local.survived);
  }

  void on_store(Object& holder, std::uint32_t /*slot*/, Object* /*old_target*/, Object* target) override {
    if (heap_.count_barrier(target != nullptr && target->tag != kShared && target->tag != holder.tag))
      share(*target);
  }

  void on_root_add(Object& object, ThreadId thread, trace::RootKind kind) override {
    if (object.tag == kShared) return;
    const bool own = kind == trace::RootKind::kStack || kind == trace::RootKind::kInferred;
    if (own && object.tag == tag_of(thread)) return;
    heap_.count_barrier(true);
    share(object);
  }

  Scope collect(const Demand& demand) override {
    if (demand.cause == Cause::kPolicy) return collect_local(demand.thread);
    tracer_.mark_from_roots();
    retain(shared_, [&](Object& object) { return sweep_object(heap_, *allocator_, object); });
    for (Local& local : locals_) sweep(local);
    return kFullCollection;
  }

 private:
  static constexpr std::uint32_t kShared = 0;

  struct Local {
    std::vector<Object*> objects;  // With those shared since its last sweep.
    Bytes allocated = 0;           // Since then.
    Bytes survived = 0;
  };

  static std::uint32_t tag_of(ThreadId thread) { return raw(thread) + 1; }

  void share(Object& escaped) {
    sharer_.add(escaped);
    sharer_.run([&](Object& object) {
      if (object.tag == kShared) return false;
      object.tag = kShared;
      heap_.touch_header(object, true);
      heap_.count_promoted(object);
      return true;
    });
  }

  Scope collect_local(ThreadId thread) {
    Local& local = locals_[raw(thread)];
    retain(local.objects, [&](Object& object) {
      if (object.tag == kShared) {
        shared_.push_back(&object);
      } else if (object.rooted()) {
        heap_.count_root();
        tracer_.add(object);
      }
      return object.tag != kShared;
    });
    tracer_.run([&](Object& object) { return object.tag != kShared && heap_.mark(object); });
    sweep(local);
    return {.name = "local"};
  }

  void sweep(Local& local) {
    local.allocated = local.survived = 0;
    retain(local.objects, [&](Object& object) {
      if (!sweep_object(heap_, *allocator_, object)) return false;
      if (object.tag != kShared) local.survived += object.size();
      return true;
    });
  }

  std::unique_ptr<Allocator> allocator_;
  Bytes quota_;
  Tracer tracer_;
  Tracer sharer_;
  std::vector<Local> locals_;  // By thread.
  std::vector<Object*> shared_;
};

}  // namespace

CollectorType thread_local_heaps() {
  return collector_type<ThreadLocal>("thread-local",
                                     "Lets each thread collect the objects that never escaped it");
}

}  // namespace heapwright::sim
