#include "heapwright/profile/snapshot.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/base/id_map.hpp"

namespace heapwright::profile {
namespace {

using trace::Event;
using trace::Op;
using trace::RootKind;

constexpr Bytes kMaxMilestones = 1 << 16;

/// The part of a heap that snapshots will see. The first pass has told which objects those are, so events
/// about all others are dropped, and a slot that names one of them is null. Every array of references is
/// followed, though, since a copy may carry its elements into one that matters.
class ShadowHeap {
 public:
  /// An index into `objects`. Zero is null.
  using Handle = std::uint32_t;

  struct Object {
    Handle* slots = nullptr;
    std::uint32_t slot_count = 0;
    SiteId site{};
    const Survivor* survivor = nullptr;
    Bytes size = 0;
    Bytes birth = 0;
    std::array<std::uint32_t, raw(RootKind::kInferred) + 1> roots{};  // By kind.
  };

  ShadowHeap(const trace::Source& source, const Lives& lives)
      : statics(lives.catalog.statics.size()),
        source_(source),
        lives_(lives),
        next_(lives.survivors.begin()) {
    for (std::uint32_t site = 0; site < lives.catalog.sites.size(); ++site) {
      kinds_.push_back(lives.catalog.class_of(SiteId{site}).kind);
    }
  }
  ShadowHeap(const ShadowHeap&) = delete;
  ShadowHeap& operator=(const ShadowHeap&) = delete;
  ~ShadowHeap() {
    for (const Object& object : objects) delete[] object.slots;
  }

  /// What the first pass found of an allocation's object, if it is in a snapshot.
  [[nodiscard]] const Survivor* survivor(const Event& allocation) const {
    return next_ != lives_.survivors.end() && next_->id == allocation.object ? &*next_ : nullptr;
  }

  void allocate(const Event& event, Bytes clock) {
    const Survivor* const known = survivor(event);
    const trace::ClassKind kind = kinds_.at(raw(event.site()));
    if (known == nullptr && kind != trace::ClassKind::kReferenceArray) return;
    if (known != nullptr) ++next_;
    if (spare_.empty()) {
      spare_.push_back(static_cast<Handle>(objects.size()));
      objects.emplace_back();
    }
    const std::uint32_t count = kind == trace::ClassKind::kPrimitiveArray ? 0 : event.count;
    objects[spare_.back()] = {
        count == 0 ? nullptr : new Handle[count](), count, event.site(), known, event.size(), clock};
    handles_.insert(raw(event.object), spare_.back());
    spare_.pop_back();
  }

  [[gnu::always_inline]] void prefetch(const Event& near, const Event& far) const {
    handles_.prefetch(raw(far.object));
    handles_.prefetch(far.op == Op::kStore ? far.value : 0);
    __builtin_prefetch(&objects[handles_.get(raw(near.object))].roots);
  }

  void apply(const Event& event) {
    if (event.op == Op::kStaticStore) {
      statics.at(raw(event.field())) = handles_.get(event.value);
      return;
    }
    const Handle handle = handles_.get(raw(event.object));
    if (handle == 0) return;
    Object& object = objects[handle];
    switch (event.op) {
      case Op::kStore: *slots(event, object, event.slot, 1) = handles_.get(event.value); break;
      case Op::kCopy: copy(event, object); break;
      case Op::kRootAdd: ++object.roots[raw(event.root_kind())]; break;
      case Op::kRootDrop: --object.roots[raw(event.root_kind())]; break;
      case Op::kDeath:
        delete[] std::exchange(object, {}).slots;
        handles_.erase(raw(event.object));
        spare_.push_back(handle);
        break;
      default: break;
    }
  }

  HugeVector<Object> objects{1};
  std::vector<Handle> statics;

 private:
  [[nodiscard]] Handle* slots(const Event& event, const Object& object, std::uint32_t first,
                              std::uint32_t count) const {
    if (std::uint64_t{first} + count > object.slot_count)
      source_.reject(event, "the object has no such slot");
    return object.slots + first;
  }

  void copy(const Event& event, Object& to) {
    if (event.count == 0) return;
    const Object& from = objects[handles_.get(event.value)];
    if (&from == objects.data()) source_.reject(event, "the source of the copy is not a live array");
    std::memmove(slots(event, to, event.slot, event.count), slots(event, from, event.index, event.count),
                 event.count * sizeof(Handle));
  }

  const trace::Source& source_;
  const Lives& lives_;
  std::vector<Survivor>::const_iterator next_;
  std::vector<trace::ClassKind> kinds_;  // By site.
  IdMap<Handle> handles_;
  std::vector<Handle> spare_;
};

/// Fills a snapshot by a search from the roots.
class Search {
 public:
  Search(const ShadowHeap& heap, const trace::Catalog& catalog, References& references, Snapshot& snapshot)
      : heap_(heap),
        catalog_(catalog),
        references_(references),
        snapshot_(snapshot),
        nodes_(heap.objects.size()) {}

  void run() {
    const std::vector<Root> roots = find_roots();
    snapshot_.objects.assign(1, {});
    snapshot_.graph.first_edge = {0, static_cast<std::uint32_t>(roots.size())};
    snapshot_.graph.targets.assign(roots.size(), 0);  // One that is left out stays a loop.
    snapshot_.steps.assign(roots.size(), Step::kNone);
    for (std::size_t edge = 0; edge < roots.size(); ++edge) {
      const auto [wave, handle, step] = roots[edge];
      if (edge > 0 && wave != roots[edge - 1].wave) scan();
      if (wave >= kStacks && nodes_[handle] != 0 && !is_wasted(snapshot_.objects[nodes_[handle]].phase))
        continue;
      snapshot_.graph.targets[edge] = reach(handle, 0, step);
      snapshot_.steps[edge] = step;
    }
    scan();
  }

 private:
  using Handle = ShadowHeap::Handle;

  // Roots are searched from in waves. Each stack root has its own, by its object's id.
  static constexpr std::uint64_t kFirst = 0;
  static constexpr std::uint64_t kLasting = 1;
  static constexpr std::uint64_t kStacks = 2;

  struct Root {
    std::uint64_t wave;
    Handle handle;
    Step step;
  };

  std::vector<Root> find_roots() {
    std::vector<Root> roots;
    for (std::uint32_t field = 0; field < heap_.statics.size(); ++field) {
      const Handle handle = heap_.statics[field];
      if (heap_.objects[handle].survivor == nullptr) continue;
      const Step step = references_.of_static(StaticId{field});
      roots.push_back({references_.is_own(step) ? kFirst : kLasting, handle, step});
    }
    for (Handle handle = 1; handle < heap_.objects.size(); ++handle) {
      const ShadowHeap::Object& object = heap_.objects[handle];
      for (const RootKind kind :
           {RootKind::kVm, RootKind::kJni, RootKind::kStatic, RootKind::kStack, RootKind::kInferred}) {
        if (object.roots[raw(kind)] == 0 || object.survivor == nullptr) continue;
        const bool passing = kind == RootKind::kStack || kind == RootKind::kInferred;
        // Or else all that the class loaders keep would seem to hang off any field that names a class.
        const bool is_mirror = catalog_.class_of(object.site).name == "java.lang.Class";
        roots.push_back({passing     ? kStacks + raw(object.survivor->id)
                         : is_mirror ? kFirst
                                     : kLasting,
                         handle, references_.of_root(kind, object.site)});
      }
    }
    std::ranges::stable_sort(roots, {}, &Root::wave);
    return roots;
  }

  Node reach(Handle handle, Node parent, Step step) {
    if (nodes_[handle] != 0) return nodes_[handle];
    const ShadowHeap::Object& object = heap_.objects[handle];
    const Uses& uses = object.survivor->uses;
    snapshot_.objects.push_back({object.size, object.birth, uses.last, object.site, parent, step,
                                 uses.phase_at(snapshot_.time, object.birth)});
    handles_.push_back(handle);
    return nodes_[handle] = static_cast<Node>(handles_.size() - 1);
  }

  void scan() {
    heap::Digraph& graph = snapshot_.graph;
    for (Node node = graph.size(); node < handles_.size(); ++node) {
      // The queue tells what is next, and most of the time would otherwise go on waiting for it.
      if (node + 2 * kLead < handles_.size()) {
        __builtin_prefetch(heap_.objects[handles_[node + 2 * kLead]].slots);
        const ShadowHeap::Object& soon = heap_.objects[handles_[node + kLead]];
        for (const Handle target : std::span(soon.slots, std::min<std::size_t>(soon.slot_count, kLead)))
          __builtin_prefetch(&heap_.objects[target]);
      }
      const ShadowHeap::Object& object = heap_.objects[handles_[node]];
      const ClassId type = catalog_.sites[object.site].type;
      for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
        const Handle target = object.slots[slot];
        if (slot + kLead < object.slot_count) __builtin_prefetch(&heap_.objects[object.slots[slot + kLead]]);
        if (nodes_[target] == 0 && heap_.objects[target].survivor == nullptr) continue;
        const Step step = references_.of_slot(type, slot);
        if (step == Step::kNone) continue;
        graph.targets.push_back(reach(target, node, step));
        snapshot_.steps.push_back(step);
      }
      if (graph.targets.size() > UINT32_MAX) fail("the heap has more than the limit of 4 billion references");
      graph.first_edge.push_back(static_cast<std::uint32_t>(graph.targets.size()));
    }
  }

  const ShadowHeap& heap_;
  const trace::Catalog& catalog_;
  References& references_;
  Snapshot& snapshot_;
  std::vector<Node> nodes_;         // By handle.
  std::vector<Handle> handles_{0};  // By node.
};

/// By site: the frame for a milestone, or none.
std::vector<FrameId> places_of(const trace::Catalog& catalog, const trace::Header& header) {
  std::vector<FrameId> places(catalog.sites.size());
  for (std::uint32_t id = 0; id < places.size(); ++id) {
    const trace::Site& site = catalog.sites[SiteId{id}];
    if (header.stack_span == 0) places[id] = site.application_frame;
    if (catalog.frames[site.frame].caller != FrameId::kNone) places[id] = site.frame;
  }
  return places;
}

}  // namespace

std::vector<Milestone> take_snapshots(const trace::Opener& open, const Lives& lives,
                                      std::span<const Bytes> times, References& references,
                                      const std::function<void(const Snapshot&)>& visit,
                                      const Progress& progress) {
  if (times.empty()) return {};
  const auto source = open(trace::kGraph | trace::kDeaths);
  const Bytes last = times.back();
  ShadowHeap heap(*source, lives);
  Snapshot snapshot;
  const auto take = [&](const Snapshot::Object& newborn) {
    snapshot.time = times.front();
    snapshot.newborn = newborn;
    times = times.subspan(1);
    Search(heap, lives.catalog, references, snapshot).run();
    visit(snapshot);
  };

  const std::vector<FrameId> places = places_of(lives.catalog, source->header());
  std::vector<Milestone> milestones;
  Bytes clock = 0;
  Bytes next_milestone = 0;
  for (auto batch = source->next(); !batch.empty() && !times.empty(); batch = source->next()) {
    const bool is_large = heap.objects.size() > kObjectsInCache;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      if (is_large && index + 2 * kLead < batch.size())
        heap.prefetch(batch[index + kLead], batch[index + 2 * kLead]);
      const Event& event = batch[index];
      if (event.op != Op::kAllocate) {
        heap.apply(event);
        continue;
      }
      clock += event.size();
      while (!times.empty() && times.front() <= clock) {
        const Survivor* survivor = heap.survivor(event);
        if (survivor == nullptr) source->reject(event, "the file changed while it was read");
        take({.size = event.size(),
              .birth = clock,
              .site = event.site(),
              .phase = survivor->uses.phase_at(clock, clock)});
      }
      heap.allocate(event, clock);
      if (clock < next_milestone) continue;
      if (const FrameId frame = places[raw(event.site())]; frame != FrameId::kNone) {
        milestones.push_back({clock, frame, event.thread});
        next_milestone = clock + last / kMaxMilestones + 1;
      }
    }
    progress(std::min(1.0, static_cast<double>(clock) / static_cast<double>(last)));
  }
  while (!times.empty()) take({});
  return milestones;
}

}  // namespace heapwright::profile
