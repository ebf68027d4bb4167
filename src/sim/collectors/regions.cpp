#include <algorithm>
#include <bit>
#include <vector>

#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/marker.hpp"
#include "heapwright/sim/region_space.hpp"
#include "heapwright/sim/tracer.hpp"

namespace heapwright::sim {
namespace {

/// Garbage-first collection (Detlefs and others, 2004). Each pause evacuates the young regions. Concurrent
/// marking from a snapshot finds the old regions with most garbage, and later pauses take a few of those too.
/// The last resort is to compact the whole heap.
///
/// An object's tag is its age, or `kKept` while it survives an evacuation in place.
class Regions final : public Collector {
 public:
  Regions(Heap& heap, Settings& settings)
      : Collector(heap, {.steps = true, .stores = true}),
        space_(heap, settings.region_size(std::max<Bytes>(std::bit_floor(heap.size() / 128), 128))),
        barrier_(settings.barrier({Barrier::kRememberedSet, Barrier::kNone}) != Barrier::kNone),
        eden_limit_(settings.nursery(heap.size() / 4, heap.size())),
        tenuring_age_(settings.tenuring_age(2)),
        trigger_(static_cast<Bytes>(settings.mark_at(0.45) * static_cast<double>(heap.size()))),
        marker_(heap, settings.mark_rate(4)),
        tracer_(heap, settings.order()) {
    settings.only_allocator(AllocatorKind::kBump);
  }

  Address allocate(Object& object, ThreadId /*thread*/) override {
    if (!space_.fits(eden_, object.size())) {
      // Eden may always have a first region. Past that, a tenth of the heap is kept to evacuate into.
      const Bytes size = round_up(object.size(), space_.region_size());
      const bool allowed =
          eden_bytes_ + size <= eden_limit_ && size + heap_.size() / 10 <= space_.free_bytes();
      if (eden_bytes_ > 0 && !allowed) return kNoRoom;
      eden_bytes_ += size;
    }
    const Address address = space_.place(object, eden_, true);
    if (address != kNoRoom && marker_.active()) object.premark();
    return address;
  }

  FreeSpace free_space() override { return space_.free_space(); }
  [[nodiscard]] Bytes capacity() const override { return space_.capacity(); }

  bool step(const Object& object, ThreadId /*thread*/) override {
    if (std::exchange(should_mark_, false)) marker_.start();
    return marker_.active() && marker_.step(object.size());
  }

  void on_store(Object& holder, std::uint32_t slot, Object* old_target, Object* /*target*/) override {
    if (!barrier_) return;
    if (marker_.active()) marker_.snapshot_barrier(old_target);
    heap_.count_barrier(remember(holder, slot));
  }

  Scope collect(const Demand& demand) override {
    if (demand.cause == Cause::kPolicy) return finish_marking();
    eden_ = nullptr;
    eden_bytes_ = 0;
    if (demand.full || space_.free_bytes() == 0) return collect_all();
    const bool mixed = evacuate();
    should_mark_ =
        !marker_.active() && candidates_.empty() && space_.capacity() - space_.free_bytes() > trigger_;
    return {.name = mixed ? "mixed" : "young"};
  }

 private:
  static constexpr std::uint32_t kKept = 1U << 31;

  /// Records a slot if a later evacuation will need it. Young regions are always evacuated, so theirs are
  /// not.
  bool remember(Object& holder, std::uint32_t slot) {
    const Object* target = holder.slots()[slot];
    if (target == nullptr) return false;
    const Region& from = space_.region_of(holder);
    if (from.young) return false;
    Region& to = space_.region_of(*target);
    if (!to.tracked || &to == &from) return false;
    to.incoming.add(holder, slot);
    return true;
  }

  void remember_all(Object& holder) {
    for (std::uint32_t slot = 0; slot < holder.slots().size(); ++slot) remember(holder, slot);
  }

  /// The young regions, and as many candidates as half the free memory could take in.
  std::vector<Region*> condemn() {
    std::vector<Region*> condemned = space_.regions();
    std::erase_if(condemned, [](const Region* region) { return !region->young; });
    Bytes room = std::min(space_.free_bytes() / 2, heap_.size() / 10);
    for (; !candidates_.empty() && room > 0; candidates_.pop_back()) {
      room -= std::min(room, candidates_.back()->object_bytes);
      condemned.push_back(candidates_.back());
    }
    for (Region* region : condemned) region->condemned = true;
    return condemned;
  }

  /// True if it took old regions too.
  bool evacuate() {
    const std::vector<Region*> condemned = condemn();
    const bool mixed = !condemned.empty() && !condemned.back()->young;
    RememberedSet sources;
    tracer_.add_roots();
    for (Object* grey : marker_.grey()) tracer_.add(*grey);
    for (Region* region : condemned) {
      std::exchange(region->incoming, {}).for_each([&](Object& holder, std::uint32_t slot) {
        if (space_.region_of(holder).condemned) return;
        sources.add(holder, slot);
        heap_.scan(holder, slot, 1, [&](Object& target) { tracer_.add(target); });
      });
    }

    std::vector<Object*> now_old;
    Region* survivors = nullptr;
    Bytes survivor_room = eden_limit_ / 8;
    tracer_.run([&](Object& object) {
      const Region& region = space_.region_of(object);
      if (!region.condemned || object.tag == kKept) return false;
      heap_.count_marked(object);
      if (region.young && ++object.tag < tenuring_age_ && object.size() <= survivor_room &&
          copy(object, survivors, true)) {
        survivor_room -= object.size();
        return true;
      }
      if (region.young) heap_.count_promoted(object);
      if (!copy(object, old_, false)) object.tag = kKept;
      now_old.push_back(&object);
      return true;
    });

    for (Region* region : condemned) {
      region->young = region->tracked = region->condemned = false;
      space_.sweep(*region, [](Object& object) { return std::exchange(object.tag, 0) == kKept; });
    }
    sources.for_each([&](Object& holder, std::uint32_t slot) { remember(holder, slot); });
    for (Object* object : now_old) remember_all(*object);
    return mixed;
  }

  /// A humongous object is never copied, and any other stays too if no region is free.
  bool copy(Object& object, Region*& current, bool young) {
    const Address address =
        space_.is_humongous(object.size()) ? kNoRoom : space_.place(object, current, young);
    if (address != kNoRoom) heap_.move(object, address);
    return address != kNoRoom;
  }

  Scope finish_marking() {
    marker_.finish();
    heap_.concurrently([&] {
      sweep_unmarked();
      choose_candidates();
    });
    return {.name = "remark", .full = true};
  }

  void sweep_unmarked() {
    for (Region* region : space_.regions()) {
      space_.sweep(*region, [&](Object& object) {
        heap_.count_swept(object);
        return object.unmark();
      });
    }
    for (Region** current : {&eden_, &old_}) {
      if (*current != nullptr && (*current)->size == 0) *current = nullptr;
    }
  }

  /// As in G1 since JDK 11, only the candidates get remembered sets, which a scan of the old regions builds.
  void choose_candidates() {
    const std::vector<Region*> regions = space_.regions();
    for (Region* region : regions) {
      const bool sparse = 100 * region->object_bytes < 85 * space_.region_size();
      if (sparse && !region->young && region != old_ && !space_.is_humongous(region->objects[0]->size())) {
        region->tracked = true;
        candidates_.push_back(region);
      }
    }
    if (candidates_.empty()) return;
    std::ranges::stable_sort(candidates_, std::greater(), &Region::object_bytes);
    for (const Region* region : regions) {
      if (region->young) continue;
      for (Object* object : region->objects) {
        heap_.scan(*object, [](Object& /*target*/) {});
        remember_all(*object);
      }
    }
  }

  Scope collect_all() {
    marker_.abandon();
    should_mark_ = false;
    candidates_.clear();
    tracer_.mark_from_roots();
    sweep_unmarked();
    // The program goes on in what is left of the last region, as an old one: the heap may have no other room.
    eden_ = space_.compact();
    old_ = nullptr;
    return kFullCollection;
  }

  RegionSpace space_;
  bool barrier_;
  Bytes eden_limit_;
  std::uint32_t tenuring_age_;
  Bytes trigger_;
  Marker marker_;
  Tracer tracer_;

  Region* eden_ = nullptr;  // Being filled by the program.
  Region* old_ = nullptr;   // Being filled by promotion.
  Bytes eden_bytes_ = 0;
  bool should_mark_ = false;
  std::vector<Region*> candidates_;  // The emptiest is last.
};

}  // namespace

CollectorType regions() {
  return collector_type<Regions>("regions", "Evacuates young regions and the emptiest old ones, as G1 does");
}

}  // namespace heapwright::sim
