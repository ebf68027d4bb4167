#include "heapwright/sim/oracle.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <vector>

#include "heapwright/base/text.hpp"
#include "heapwright/sim/heap.hpp"

// This file is naive on purpose, and uses nothing that the engine or a collector does: only maps by id, and a
// search from the roots.

namespace heapwright::sim {
namespace {

using trace::Event;
using trace::Op;

template <typename... Args>
[[noreturn]] void violate(fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(fmt::format(format, std::forward<Args>(args)...));
}

/// A search at every allocation would take quadratic time. So each object that is freed is checked against
/// the trace's deaths, which were found by other means, and the deaths are checked by a search: at every
/// complete collection, at every collection of a small heap, at intervals, at the end, and whenever the two
/// disagree.
class Oracle final : public Listener {
 public:
  explicit Oracle(bool frees_reachable) : frees_reachable_(frees_reachable) {}

  [[nodiscard]] Interests interests() const override { return {.events = true, .objects = true}; }

  void on_start(const Heap& heap, Address address_limit) override {
    heap_ = &heap;
    limit_ = address_limit;
    has_deaths_ = heap.header().has(trace::kHasLifetimes);
  }

  void on_event(const Event& event) override {
    ++events_since_search_;
    switch (event.op) {
      case Op::kAllocate:
        allocation_ = event;
        roots_complete_ = true;
        if (events_since_search_ > kEventsPerNode * nodes_.size()) search();
        break;
      case Op::kStore: store(event.object, event.slot, event.target()); break;
      case Op::kCopy: copy(event); break;
      case Op::kStaticStore:
        if (event.target() != ObjectId::kNull) mention(event.target());
        statics_[event.field()] = event.target();
        break;
      case Op::kRootAdd:
        mention(event.object);
        ++roots_[event.object];
        break;
      case Op::kRootDrop:
        if (--roots_[event.object] <= 0) roots_.erase(event.object);
        break;
      case Op::kDeath: die(event.object); break;
      default:
        if (part_of(event.op) == trace::kAccesses && event.object != ObjectId::kNull) use(event.object);
    }
  }

  void on_allocate(const Object& object) override {
    const trace::Class& type = heap_->catalog().class_of(allocation_.site());
    Node& node = nodes_[allocation_.object] = {.slots = std::vector<ObjectId>(type.slot_count(allocation_)),
                                               .size = std::max<Bytes>(allocation_.size(), 1),
                                               .site = allocation_.site()};
    bytes_ += node.size;
    if (bytes_ > heap_->size()) violate("the objects take {} bytes, which is more than the heap", bytes_);
    occupy(allocation_.object, node, object.address());
    roots_complete_ = false;
  }

  void on_move(const Object& object, Address /*from*/) override {
    Node& node = change(object.id(), "moved");
    extents_.erase(node.address);
    occupy(object.id(), node, object.address());
  }

  void on_free(const Object& object) override {
    Node& node = change(object.id(), "freed");
    if (!node.dead && !frees_reachable_) {
      search();
      if (node.reached_in == searches_) {
        violate("the collector freed {}, which is reachable: {} holds it", describe(object.id()),
                node.holder == ObjectId::kNull ? "a root" : describe(node.holder));
      }
    }
    bytes_ -= node.size;
    extents_.erase(node.address);
    if (node.dead || !frees_reachable_) {
      nodes_.erase(object.id());
    } else {
      node.freed = true;
      ++freed_early_;
    }
  }

  void on_collection_begin() override { roots_complete_ = true; }

  void on_collection_end(const Collection& collection) override {
    const std::size_t left = nodes_.size() - freed_early_;
    if (collection.live_objects != left || collection.live_bytes != bytes_) {
      violate("a collection says that it left {} objects and {} bytes, but it left {} and {}",
              collection.live_objects, collection.live_bytes, left, bytes_);
    }
    if (collection.scope.complete || nodes_.size() < kSmallHeap) search();
    if (!collection.scope.complete) return;
    for (const auto& [id, node] : nodes_) {
      if (node.reached_in != searches_ && !node.freed)
        violate("a complete collection left {}, which is garbage", describe(id));
    }
  }

  void on_finish(Outcome outcome) override {
    if (outcome != Outcome::kVerifyFailed) search();
  }

 private:
  static constexpr std::size_t kSmallHeap = 10'000;
  static constexpr std::uint64_t kEventsPerNode = 16;

  struct Node {
    std::vector<ObjectId> slots;  // Null where weak.
    Address address = 0;
    Bytes size = 0;
    SiteId site{};
    bool dead = false;             // By the trace's word.
    bool freed = false;            // Before that, as one that will not be used.
    std::uint64_t reached_in = 0;  // The last search that reached it,
    ObjectId holder{};             // and from where.
  };

  [[nodiscard]] std::string describe(ObjectId id) const {
    const auto found = nodes_.find(id);
    const std::string name = found == nodes_.end() ? "" : heap_->catalog().class_of(found->second.site).name;
    return fmt::format("object {}{}", raw(id), name.empty() ? "" : " (" + printable(name) + ")");
  }

  /// Every object that is gone has been shown to be unreachable, so a later mention is the trace's fault.
  Node& mention(ObjectId id) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end() || found->second.dead)
      violate("the trace uses {} after its death", describe(id));
    return found->second;
  }

  Node& use(ObjectId id) {
    Node& node = mention(id);
    if (node.freed) violate("the program touches {}, which the collector has freed", describe(id));
    return node;
  }

  Node& change(ObjectId id, std::string_view verb) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end() || found->second.freed)
      violate("the collector {} an object that it had freed", verb);
    if (!roots_complete_) violate("the collector {} {} between allocations", verb, describe(id));
    return found->second;
  }

  void die(ObjectId id) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end() || found->second.dead) violate("the trace has {} die twice", describe(id));
    found->second.dead = true;
    if (!found->second.freed) return;
    nodes_.erase(found);
    --freed_early_;
  }

  /// A slot out of range is bad input, which the engine rejects.
  void store(ObjectId holder, std::size_t slot, ObjectId target) {
    Node& node = use(holder);
    if (slot >= node.slots.size()) return;
    if (!keeps_alive(heap_->catalog().class_of(node.site).strength(static_cast<std::uint32_t>(slot)))) return;
    if (target != ObjectId::kNull) mention(target);
    node.slots[slot] = target;
  }

  void copy(const Event& event) {
    const std::vector<ObjectId>& from = use(event.target()).slots;
    if (std::size_t{event.index} + event.count > from.size()) return;
    const std::vector<ObjectId> targets(from.begin() + event.index, from.begin() + event.index + event.count);
    for (std::size_t i = 0; i < targets.size(); ++i) store(event.object, event.slot + i, targets[i]);
  }

  void occupy(ObjectId id, Node& node, Address address) {
    if (address > limit_ || node.size > limit_ - address) {
      violate("the collector put {} outside the heap, at address {}", describe(id), address);
    }
    const auto above = extents_.lower_bound(address + node.size);
    if (above != extents_.begin() && std::prev(above)->second.end > address) {
      violate("the collector put {} at address {}, where it overlaps {}", describe(id), address,
              describe(std::prev(above)->second.id));
    }
    extents_.emplace_hint(above, address, Extent{address + node.size, id});
    node.address = address;
  }

  /// Finds what is reachable, unless no event has come since it last did.
  void search() {
    if (events_since_search_ == 0) return;
    events_since_search_ = 0;
    ++searches_;
    std::vector<std::pair<ObjectId, ObjectId>> edges;
    for (const auto& [id, count] : roots_) edges.emplace_back(ObjectId::kNull, id);
    for (const auto& [field, id] : statics_) edges.emplace_back(ObjectId::kNull, id);
    while (!edges.empty()) {
      const auto [holder, id] = edges.back();
      edges.pop_back();
      if (id == ObjectId::kNull) continue;
      const auto found = nodes_.find(id);
      if (found == nodes_.end()) violate("{} is reachable, but was freed", describe(id));
      Node& node = found->second;
      if (node.reached_in == searches_) continue;
      node.reached_in = searches_;
      node.holder = holder;
      for (const ObjectId target : node.slots) edges.emplace_back(id, target);
    }
    if (!has_deaths_) return;
    for (const auto& [id, node] : nodes_) {
      const bool reachable = node.reached_in == searches_;
      if (reachable && node.dead)
        violate("the trace says that {} is dead, but it is reachable", describe(id));
      if (!reachable && !node.dead) violate("the trace misses the death of {}", describe(id));
    }
  }

  struct Extent {
    Address end = 0;
    ObjectId id{};
  };

  bool frees_reachable_;
  std::size_t freed_early_ = 0;  // Of `nodes_`.
  const Heap* heap_ = nullptr;   // Read only for its size and the trace's catalog.
  Address limit_ = 0;
  bool has_deaths_ = false;

  boost::unordered_flat_map<ObjectId, Node> nodes_;
  std::map<ObjectId, std::int64_t> roots_;
  std::map<StaticId, ObjectId> statics_;
  std::map<Address, Extent> extents_;
  Bytes bytes_ = 0;

  Event allocation_;
  bool roots_complete_ = false;
  std::uint64_t searches_ = 0;
  std::uint64_t events_since_search_ = 0;
};

}  // namespace

std::unique_ptr<Listener> make_oracle(bool frees_reachable) {
  return std::make_unique<Oracle>(frees_reachable);
}

}  // namespace heapwright::sim
