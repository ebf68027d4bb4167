#include "heapwright/heap/lifetimes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "heapwright/base/id_map.hpp"
#include "heapwright/heap/graph.hpp"
#include "heapwright/heap/zombie_counter.hpp"
#include "heapwright/trace/native/spool.hpp"

namespace heapwright::heap {
namespace {

using trace::Event;
using trace::Op;
using Node = Graph::Node;

/// The objects that are mentioned after their death, if the dead stay dead. Every zombie is among them.
struct Suspects {
  IdMap<std::uint64_t> last_mention;  // By object: how many allocations precede it.
  bool any = false;
};

class LifetimeSource final : public trace::Source {
 public:
  /// With `to_find`, it notes suspects and goes on, and what it delivers is right only if there are none.
  /// With `to_keep`, it holds them. With neither, it rejects them.
  LifetimeSource(std::unique_ptr<Source> source, trace::Parts parts, Suspects* to_find,
                 const Suspects* to_keep)
      : source_(std::move(source)), header_(source_->header()), to_find_(to_find), to_keep_(to_keep) {
    header_.features |= trace::kHasLifetimes;
    for (unsigned op = 1; op < trace::kOpCount; ++op) {
      wanted_[op] = (trace::part_of(static_cast<Op>(op)) & (parts | trace::kAllocations)) != 0;
    }
    if (to_keep_ != nullptr) zombies_.emplace(graph_);
    checks_accesses_ =
        to_find_ != nullptr || to_keep_ != nullptr || !source_->header().has(trace::kHasLifetimes);
  }

  std::span<const Event> next() override {
    batch_.clear();
    while (batch_.empty() && !ended_) {
      input_ = source_->next();
      catalog_ = &source_->catalog();
      for (const Event& event : input_) {
        if (event.op == Op::kDeath) continue;
        apply(event);
        if (wanted_[raw(event.op)]) batch_.push_back(event);
      }
      if (input_.empty()) finish();
    }
    return batch_;
  }

  [[nodiscard]] const trace::Header& header() const override { return header_; }
  [[nodiscard]] const trace::Catalog& catalog() const override { return source_->catalog(); }
  [[nodiscard]] const trace::Ending& ending() const override { return ending_; }
  [[nodiscard]] std::uint64_t event_count() const override {
    return source_->event_count() + inferred_events_;
  }
  [[nodiscard]] double fraction() const override { return source_->fraction(); }

  /// A derived event takes the place of the next one of the input.
  [[nodiscard]] std::string locate(const Event& event) const override {
    const Event* output = batch_.data();
    for (const Event& input : input_) {
      if (input.op == Op::kDeath || !wanted_[raw(input.op)]) continue;
      while (*output != input) ++output;
      if (output++ >= &event) return source_->locate(input);
    }
    return "the end of the trace";
  }

 private:
  struct Object {
    Node node{};
    std::uint32_t roots = 0;
    ClassId type{};
    ThreadId thread{};
  };

  void apply(const Event& event) {
    if (event.op > Op::kRootDrop) {
      if (checks_accesses_ && (!std::as_const(alive_)[raw(event.object)] || zombies_))
        mention(event, event.object);
      return;
    }
    switch (event.op) {
      case Op::kAllocate: return allocate(event);
      case Op::kStore: return store(event);
      case Op::kStaticStore: return store_static(event);
      case Op::kCopy: return copy(event);
      default: return change_root(event);
    }
  }

  /// The object's node, which is null for null and for a suspect that has just been noted.
  Node mention(const Event& event, ObjectId id) {
    const Node node = objects_.get(raw(id)).node;
    if (node == Node::kNull) {
      if (id != ObjectId::kNull) note_suspect(event, id);
    } else if (zombies_) {
      zombies_->mention(node);
      if (to_keep_->last_mention.get(raw(id)) == allocations_) graph_.retire(node);
    }
    return node;
  }

  [[gnu::noinline]] void note_suspect(const Event& event, ObjectId id) {
    if (to_find_ == nullptr) source_->reject(event, fmt::format("object {} is dead", raw(id)));
    to_find_->any = true;
    auto& last = to_find_->last_mention;
    (last.get(raw(id)) == 0 ? last.insert(raw(id), 0) : last.at(raw(id))) = allocations_;
  }

  void allocate(const Event& event) {
    settle(event.thread);
    ++allocations_;
    const ClassId type = catalog_->sites[event.site()].type;
    const Node node = graph_.allocate(event.object, catalog_->classes[type].slot_count(event));
    if (to_keep_ == nullptr || to_keep_->last_mention.get(raw(event.object)) == 0) graph_.retire(node);
    objects_.insert(raw(event.object), {node, 0, type, event.thread});
    if (checks_accesses_) alive_.push_back(true);
    if (zombies_) zombies_->allocate(node);
  }

  void check_slots(const Event& event, Node holder, std::uint64_t first, std::uint64_t count) const {
    const std::uint32_t slots = graph_.slot_count(holder);
    if (first + count <= slots) return;
    source_->reject(event, fmt::format("slot {} is out of range: the object has {} reference slot{}",
                                       std::max<std::uint64_t>(first, slots), slots, slots == 1 ? "" : "s"));
  }

  [[nodiscard]] bool is_strong(ObjectId holder, std::uint32_t slot) const {
    return keeps_alive(catalog_->classes[objects_.get(raw(holder)).type].strength(slot));
  }

  void set_slot(Node holder, std::uint32_t slot, Node target) {
    graph_.store(holder, slot, target);
    if (zombies_) zombies_->store(holder, slot, target);
  }

  void store(const Event& event) {
    const Node holder = mention(event, event.object);
    if (holder != Node::kNull) {
      check_slots(event, holder, event.slot, 1);
      if (!is_strong(event.object, event.slot)) return;  // Its target may be dead already.
    }
    const Node target = mention(event, event.target());
    if (holder != Node::kNull) set_slot(holder, event.slot, target);
  }

  void copy(const Event& event) {
    const Node to = mention(event, event.object);
    const Node from = mention(event, event.target());
    if (to == Node::kNull) return;
    check_slots(event, to, event.slot, event.count);
    if (from != Node::kNull) check_slots(event, from, event.index, event.count);
    for (std::uint32_t step = 0; step < event.count; ++step) {
      const std::uint32_t offset = event.slot > event.index ? event.count - 1 - step : step;
      if (!is_strong(event.object, event.slot + offset)) continue;
      set_slot(to, event.slot + offset, from == Node::kNull ? from : graph_.load(from, event.index + offset));
    }
  }

  void add_root(Node node) {
    graph_.add_root(node);
    if (zombies_) zombies_->add_root(node);
  }

  void drop_root(Node node) {
    graph_.drop_root(node);
    if (zombies_) zombies_->drop_root(node);
  }

  void store_static(const Event& event) {
    if (event.index >= statics_.size()) statics_.resize(catalog_->statics.size());
    const Node target = mention(event, event.target());
    if (target != Node::kNull) add_root(target);
    if (const Node old = std::exchange(statics_[event.index], target); old != Node::kNull) drop_root(old);
  }

  void change_root(const Event& event) {
    const Node node = mention(event, event.object);
    if (node == Node::kNull) return;
    std::uint32_t& roots = objects_.at(raw(event.object)).roots;
    if (event.op == Op::kRootAdd) {
      ++roots;
      return add_root(node);
    }
    if (roots-- == 0) source_->reject(event, fmt::format("object {} has no root to drop", raw(event.object)));
    drop_root(node);
  }

  void derive(const Event& event) {
    if (wanted_[raw(event.op)]) batch_.push_back(event);
  }

  void settle(ThreadId thread) {
    if (zombies_) zombies_->settle();
    const Graph::Changes& changes = graph_.settle();
    for (const ObjectId id : changes.held) {
      derive(Event::root_add(objects_.get(raw(id)).thread, id, trace::RootKind::kInferred));
    }
    for (const ObjectId id : changes.released) {
      derive(Event::root_drop(objects_.get(raw(id)).thread, id, trace::RootKind::kInferred));
    }
    inferred_events_ += changes.held.size() + changes.released.size();
    for (const ObjectId id : changes.dead) {
      objects_.erase(raw(id));
      if (checks_accesses_) alive_[raw(id)] = false;
      derive(Event::death(thread, id));
    }
  }

  void finish() {
    settle(ThreadId::kNone);
    ended_ = true;
    ending_ = source_->ending();
    if (!zombies_) return;
    ending_.zombies += zombies_->count();
    if (!zombies_->exact()) {
      ending_.warnings.emplace_back(
          "Large structures died and came back so often that the count of zombies is only a lower bound.");
    }
  }

  std::unique_ptr<Source> source_;
  trace::Header header_;
  trace::Ending ending_;
  Suspects* to_find_;
  const Suspects* to_keep_;
  std::array<bool, trace::kOpCount> wanted_{};
  const trace::Catalog* catalog_ = nullptr;
  Graph graph_{Graph::Search::kBounded};
  std::optional<ZombieCounter> zombies_;
  IdMap<Object> objects_;
  std::vector<bool> alive_{true};  // By id, with null. Most events need only this, and it stays in cache.
  std::vector<Node> statics_;
  std::uint64_t allocations_ = 0;
  std::uint64_t inferred_events_ = 0;
  std::span<const Event> input_;
  std::vector<Event> batch_;
  bool checks_accesses_ =
      true;  // A source that declares lifetimes has no zombies, so needs no bit an object.
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<trace::Source> add_lifetimes(std::unique_ptr<trace::Source> source, trace::Parts parts) {
  return std::make_unique<LifetimeSource>(std::move(source), parts, nullptr, nullptr);
}

trace::Opener keep_zombies(const trace::Opener& open, const Progress& progress) {
  constexpr trace::Parts kSpooled = trace::kAllocations | trace::kGraph | trace::kDeaths | trace::kMarks;
  const auto suspects = std::make_shared<Suspects>();
  const auto afresh = [open, suspects](trace::Parts parts) {
    return std::make_unique<LifetimeSource>(open(trace::kEverything), parts, nullptr,
                                            suspects->any ? suspects.get() : nullptr);
  };
  trace::Opener spooled = trace::native::spool(
      *std::make_unique<LifetimeSource>(open(trace::kEverything), kSpooled, suspects.get(), nullptr),
      progress);
  if (suspects->any) spooled = trace::native::spool(*afresh(kSpooled), progress);
  return [spooled, afresh](trace::Parts parts) -> std::unique_ptr<trace::Source> {
    if ((parts | kSpooled) == kSpooled) return spooled(parts);
    return afresh(parts);
  };
}

}  // namespace heapwright::heap
