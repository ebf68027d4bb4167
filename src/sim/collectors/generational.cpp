#include <utility>

#include "heapwright/sim/card_table.hpp"
#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/remembered_set.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// Ungar's generation scavenging, as in HotSpot's Serial collector. From low addresses to high, the heap
/// holds the old space, eden and two survivor spaces. A young object's tag is its age.
class Generational final : public Collector {
 public:
  Generational(Heap& heap, Settings& settings)
      : Collector(heap, {.stores = true}),
        barrier_(settings.barrier({Barrier::kRememberedSet, Barrier::kCards, Barrier::kNone})),
        threshold_(settings.compact_above()),
        tenuring_age_(settings.tenuring_age(2)),
        nursery_size_(settings.nursery(heap.size() / 4, heap.size())),
        survivor_size_(tenuring_age_ > 1 ? nursery_size_ / 8 : 0),
        old_(heap, settings.allocator(threshold_ ? AllocatorKind::kFirstFit : AllocatorKind::kBump), 0,
             heap.size() - nursery_size_),
        eden_(heap, AllocatorKind::kBump, old_.size(), nursery_size_ - 2 * survivor_size_),
        from_(survivor_space(2)),
        to_(survivor_space(1)),
        tracer_(heap, settings.order()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = is_large(object.size()) ? old_.allocate(object) : kNoRoom;
    return address != kNoRoom ? address : eden_.allocate(object);
  }

  FreeSpace free_space() override { return old_.free_space(); }
  [[nodiscard]] Bytes capacity() const override { return heap_.size() - survivor_size_; }

  void on_store(Object& holder, std::uint32_t slot, Object* old_target, Object* target) override {
    if (barrier_ == Barrier::kCards) {
      // A card is dirtied whatever is stored. The nursery's own cards are never read.
      heap_.count_barrier(old_.contains(holder) && cards_.dirty(holder, slot));
    } else if (barrier_ == Barrier::kRememberedSet) {
      // A slot that held a young object is remembered already.
      if (heap_.count_barrier(old_.contains(holder) && is_young(target) && !is_young(old_target))) {
        slots_.add(holder, slot);
      }
    }
  }

  Scope collect(const Demand& demand) override {
    // As in HotSpot, a young collection is not tried if it is likely to fail for want of room to promote.
    const bool promising =
        to_->empty() && demand.size <= eden_.size() && old_.free_space().total >= expected_promotion_;
    if (promising && !demand.full) return collect_young();
    return collect_all(demand.size);
  }

 private:
  std::unique_ptr<Space> survivor_space(Bytes from_end) {
    return std::make_unique<Space>(heap_, AllocatorKind::kBump, heap_.size() - from_end * survivor_size_,
                                   survivor_size_);
  }

  [[nodiscard]] bool is_large(Bytes size) const { return size > eden_.size() / 2; }
  bool is_young(const Object* object) const { return object != nullptr && !old_.contains(*object); }

  Scope collect_young() {
    RememberedSet sources = std::exchange(slots_, {});
    cards_.scan(heap_, old_, [&](Object& holder, std::uint32_t slot) {
      if (is_young(holder.slots()[slot])) {
        sources.add(holder, slot);
      } else {
        heap_.scan(holder, slot, 1, [](Object& /*target*/) {});
      }
    });
    tracer_.add_roots();
    sources.for_each([&](Object& holder, std::uint32_t slot) {
      heap_.scan(holder, slot, 1, [&](Object& target) { tracer_.add(target); });
    });

    std::vector<Object*> promoted;
    Bytes needed = 0;
    tracer_.run([&](Object& object) {
      if (old_.contains(object) || !heap_.mark(object)) return false;
      if (++object.tag < tenuring_age_ && to_->take(object)) return true;
      needed += object.size();
      // If promotion fails, the object stays where it is, and a full collection soon follows.
      if (old_.take(object)) {
        heap_.count_promoted(object);
        promoted.push_back(&object);
      }
      return true;
    });
    eden_.finish_evacuation();
    from_->finish_evacuation();
    std::swap(from_, to_);
    expected_promotion_ = (expected_promotion_ + needed) / 2;

    sources.for_each([&](Object& holder, std::uint32_t slot) { remember(holder, slot); });
    for (Object* object : promoted) remember_all(*object);
    return kYoungCollection;
  }

  Scope collect_all(Bytes needed) {
    tracer_.mark_from_roots();
    const std::array young{to_.get(), from_.get(), &eden_};
    // The old space must be compacted if that is what it takes to empty the nursery into it.
    for (Space* space : young) space->sweep();
    Bytes survivors = 0;
    for (Space* space : young) {
      for (const Object* object : space->objects_by_address()) survivors += object->size();
    }
    old_.sweep_and_compact(threshold_, survivors + (is_large(needed) ? needed : 0));

    // An object too large for eden has first claim on the old space.
    const bool promote = needed <= eden_.size() || old_.free_space().largest >= survivors + needed;
    for (Space* space : young) {
      if (promote) space->promote_into(old_);
      space->slide();
    }
    if (from_->empty()) std::swap(from_, to_);

    slots_ = {};
    cards_.clear();
    if (!eden_.empty() || !from_->empty()) {
      for (Object* object : old_.objects_by_address()) remember_all(*object);
    }
    expected_promotion_ /= 2;
    return kFullCollection;
  }

  void remember(Object& holder, std::uint32_t slot) {
    if (!is_young(holder.slots()[slot])) return;
    if (barrier_ == Barrier::kCards) {
      cards_.dirty(holder, slot);
    } else {
      slots_.add(holder, slot);
    }
  }

  void remember_all(Object& holder) {
    for (std::uint32_t slot = 0; slot < holder.slots().size(); ++slot) remember(holder, slot);
  }

  Barrier barrier_;
  std::optional<double> threshold_;
  std::uint32_t tenuring_age_;
  Bytes nursery_size_;
  Bytes survivor_size_;
  Space old_;
  Space eden_;
  std::unique_ptr<Space> from_;
  std::unique_ptr<Space> to_;
  Tracer tracer_;
  RememberedSet slots_;
  CardTable cards_;
  Bytes expected_promotion_ = 0;  // A decaying average.
};

}  // namespace

CollectorType generational() {
  return collector_type<Generational>(
      "generational", "Copies the survivors of a nursery, and compacts an old space when full");
}

}  // namespace heapwright::sim
