#include <algorithm>
#include <utility>
#include <vector>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// Reference counting. An object that no slot and no root refers to is freed at the next allocation, and dead
/// cycles wait until the heap is full.
///
/// An object's tag counts the slots that refer to it, above two flags.
class RefCount final : public Collector {
 public:
  RefCount(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true, .stores = true, .roots = true}),
        allocator_(make_allocator(settings.allocator(AllocatorKind::kSegregated), 0, heap.size())),
        cycles_(settings.cycles(Cycles::kTrialDeletion)),
        tracer_(heap, settings.order()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = allocator_->allocate(object.size());
    if (address != kNoRoom) suspect(object);
    return address;
  }

  FreeSpace free_space() override { return allocator_->free_space(); }

  bool step(const Object& /*object*/, ThreadId /*thread*/) override {
    free_unreferenced();
    return false;
  }

  void on_store(Object& /*holder*/, std::uint32_t /*slot*/, Object* old_target, Object* target) override {
    if (!heap_.count_barrier(old_target != target)) return;
    if (target != nullptr) increment(*target);
    if (old_target != nullptr) release(*old_target);
  }

  // The heap keeps the count of an object's roots, so these only charge for it.
  void on_root_add(Object& object, ThreadId /*thread*/, trace::RootKind /*kind*/) override {
    heap_.count_barrier(true);
    heap_.touch_header(object, true);
  }
  void on_root_drop(Object& object) override {
    heap_.count_barrier(true);
    heap_.touch_header(object, true);
    suspect(object);
  }

  Scope collect(const Demand& /*demand*/) override {
    free_unreferenced();
    if (cycles_ == Cycles::kNone) return {.name = "counts", .full = true};
    if (cycles_ == Cycles::kBackupTrace) {
      backup_trace();
      return kFullCollection;
    }
    trial_deletion();
    return {.name = "cycles", .full = true, .complete = true};
  }

 private:
  static constexpr std::uint32_t kSuspect = 1;
  static constexpr std::uint32_t kCandidate = 2;
  static constexpr std::uint32_t kOne = 4;
  static constexpr std::size_t kFirstLimit = 1024;

  void increment(Object& object) {
    heap_.touch_header(object, true);
    if ((object.tag += kOne) < kOne)
      fail("refcount: object {} has 2^30 references, too many to count", raw(object.id()));
  }
  void decrement(Object& object) {
    heap_.touch_header(object, true);
    object.tag -= kOne;
  }
  void release(Object& object) {
    decrement(object);
    suspect(object);
  }

  void suspect(Object& object) {
    // A candidate that still has references has nothing new to show.
    const bool known = (object.tag & kSuspect) != 0 || ((object.tag & kCandidate) != 0 && object.tag >= kOne);
    if (known || object.rooted()) return;
    object.tag |= kSuspect;
    suspects_.push_back(&object);
  }

  void free_unreferenced() {
    while (!suspects_.empty()) {
      Object& object = *suspects_.back();
      suspects_.pop_back();
      object.tag &= ~kSuspect;
      if (object.rooted()) continue;
      if (object.tag < kOne) {
        heap_.scan(object, [&](Object& target) { release(target); });
        dispose(object);
      } else if (cycles_ == Cycles::kTrialDeletion && (object.tag & kCandidate) == 0 &&
                 !object.slots().empty()) {
        nominate(object);
      }
    }
  }

  void nominate(Object& object) {
    if (candidates_.size() >= candidate_limit_) {
      std::erase_if(candidates_, [](const Handle& handle) { return handle.get() == nullptr; });
      candidate_limit_ = std::max(kFirstLimit, 2 * candidates_.size());
    }
    object.tag |= kCandidate;
    candidates_.emplace_back(object);
  }

  void dispose(Object& object) {
    heap_.count_swept(object);
    reclaim(heap_, *allocator_, object);
  }

  /// Bacon and Rajan's synchronous algorithm (2001), over all the candidates at once.
  void trial_deletion() {
    for (const Handle& handle : std::exchange(candidates_, {})) {
      if (Object* candidate = handle.get()) {
        candidate->tag &= ~kCandidate;
        tracer_.add(*candidate);
      }
    }
    // Take away the references among all that the candidates reach. A root is alive, and ends the search.
    std::vector<Object*> trial;
    tracer_.run([&](Object& object) {
      if (object.rooted() || !heap_.mark(object)) return false;
      trial.push_back(&object);
      for_each_target(object, [&](Object& target) { decrement(target); });
      return true;
    });
    // What still has a count is held from outside. Give back its references, and those of all that it
    // reaches.
    for (Object* object : trial) {
      if (object->tag >= kOne) tracer_.add(*object);
    }
    tracer_.run([&](Object& object) {
      if (!object.unmark()) return false;
      heap_.count_marked(object);
      for_each_target(object, [&](Object& target) { increment(target); });
      return true;
    });
    for (Object* object : trial) {
      if (object->marked()) dispose(*object);
    }
  }

  /// The tracer is about to scan the same slots, and charges for them.
  template <typename Visit>
  static void for_each_target(const Object& object, Visit visit) {
    for (Object* target : object.slots()) {
      if (target != nullptr) visit(*target);
    }
  }

  void backup_trace() {
    tracer_.mark_from_roots();
    std::vector<Object*> objects = heap_.objects();
    for (Object* object : objects) {
      if (!object->marked()) heap_.scan(*object, [&](Object& target) { decrement(target); });
    }
    retain(objects, [&](Object& object) { return sweep_object(heap_, *allocator_, object); });
  }

  std::unique_ptr<Allocator> allocator_;
  Cycles cycles_;
  Tracer tracer_;
  std::vector<Object*> suspects_;   // New, or have lost a reference, since the last allocation.
  std::vector<Handle> candidates_;  // Suspects that kept a count: any dead cycle is reached from one.
  std::size_t candidate_limit_ = kFirstLimit;
};

}  // namespace

CollectorType refcount() {
  return collector_type<RefCount>("refcount",
                                  "Frees an object when its count falls to zero, and collects cycles");
}

}  // namespace heapwright::sim
