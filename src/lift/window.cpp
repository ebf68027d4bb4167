#include "heapwright/lift/window.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <tuple>
#include <vector>

#include "heapwright/base/error.hpp"
#include "heapwright/lift/excerpt.hpp"

namespace heapwright::lift {
namespace {

class WindowSource final : public Excerpt {
 public:
  WindowSource(const trace::Opener& open, Window window, trace::Parts parts)
      : Excerpt(open, parts), window_(window) {}

 private:
  using Event = trace::Event;
  using Op = trace::Op;

  struct Object {
    Event allocation;
    std::vector<ObjectId> slots;
    ObjectId renumbered{};
  };

  void take(const Event& event) override {
    if (event.op == Op::kAllocate) {
      if (!begun_ && clock_ >= window_.from) begin(event);
      if (clock_ >= window_.to) return stop();
      clock_ += event.size();
    }
    if (!begun_) return follow(event);
    Event passed = event;
    passed.object = renumber(event, event.object);
    if (event.op >= Op::kStore && event.op <= Op::kCopy) passed.value = raw(renumber(event, event.target()));
    give(passed);
  }

  void finish() override {
    if (begun_) return;
    fail("the window starts at {}, but the trace allocates only {}", format_bytes(window_.from),
         format_bytes(clock_));
  }

  Object& live(const Event& event, ObjectId id) {
    const auto found = objects_.find(raw(id));
    if (found == objects_.end()) reject_object(event, id, "is not alive");
    return found->second;
  }

  ObjectId renumber(const Event& event, ObjectId id) {
    if (id == ObjectId::kNull) return id;
    return raw(id) >= first_ ? ObjectId{raw(id) - first_ + made_ + 1} : live(event, id).renumbered;
  }

  std::span<ObjectId> slots(const Event& event, ObjectId id, std::uint64_t first, std::uint64_t count) {
    return checked(event, id, live(event, id).slots, first, count);
  }

  /// Keeps up with the heap before the window.
  void follow(const Event& event) {
    if (event.op == Op::kAllocate) {
      const std::uint32_t count = catalog().class_of(event.site()).slot_count(event);
      objects_.emplace(raw(event.object), Object{event, std::vector<ObjectId>(count)});
    } else if (event.op == Op::kStore) {
      slots(event, event.object, event.slot, 1)[0] = event.target();
    } else if (event.op == Op::kCopy) {
      const auto from = slots(event, event.target(), event.index, event.count);
      const std::vector<ObjectId> values(from.begin(), from.end());
      std::copy(values.begin(), values.end(), slots(event, event.object, event.slot, event.count).begin());
    } else if (event.op == Op::kStaticStore) {
      statics_[event.field()] = event.target();
    } else if (event.op == Op::kRootAdd) {
      ++roots_[{event.object, event.thread, event.root_kind()}];
    } else if (event.op == Op::kRootDrop) {
      const auto root = roots_.find({event.object, event.thread, event.root_kind()});
      if (root != roots_.end() && --root->second == 0) roots_.erase(root);
    } else if (event.op == Op::kDeath) {
      objects_.erase(raw(event.object));
    }
  }

  void begin(const Event& allocation) {
    begun_ = true;
    first_ = raw(allocation.object);
    const ThreadId thread = allocation.thread;
    for (const auto& [field, target] : statics_) {
      if (target == ObjectId::kNull) continue;
      Object& object = live(allocation, target);
      const bool is_new = make(object, thread);
      give(Event::static_store(thread, field, object.renumbered));
      if (is_new) fill(object, thread);
    }
    for (const auto& [root, count] : roots_) {
      const auto [target, holder, kind] = root;
      Object& object = live(allocation, target);
      const bool is_new = make(object, thread);
      for (std::uint32_t added = 0; added < count; ++added)
        give(Event::root_add(holder, object.renumbered, kind));
      if (is_new) fill(object, thread);
    }
    for (const auto& [holder, slot, target] : weak_edges_) {
      if (const auto found = objects_.find(raw(target)); found != objects_.end()) {
        give(Event::store(thread, holder, slot, found->second.renumbered, trace::kNotAUse));
      }
    }
  }

  bool make(Object& object, ThreadId thread) {
    if (object.renumbered != ObjectId::kNull) return false;
    Event allocation = object.allocation;
    allocation.thread = thread;
    allocation.object = object.renumbered = ObjectId{++made_};
    give(allocation);
    return true;
  }

  /// Makes all that `top` reaches. It goes depth first, so that whoever replays it has few objects in hand.
  void fill(Object& top, ThreadId thread) {
    std::vector<std::pair<Object*, std::uint32_t>> stack{{&top, 0}};
    while (!stack.empty()) {
      const Object& holder = *stack.back().first;
      const std::uint32_t slot = stack.back().second++;
      if (slot == holder.slots.size()) {
        stack.pop_back();
      } else if (holder.slots[slot] == ObjectId::kNull) {
        continue;
      } else if (!keeps_alive(catalog().class_of(holder.allocation.site()).strength(slot))) {
        weak_edges_.emplace_back(holder.renumbered, slot, holder.slots[slot]);
      } else {
        Object& target = live(holder.allocation, holder.slots[slot]);
        if (make(target, thread)) stack.emplace_back(&target, 0);
        give(Event::store(thread, holder.renumbered, slot, target.renumbered, trace::kNotAUse));
      }
    }
  }

  Window window_;
  Bytes clock_ = 0;
  bool begun_ = false;
  std::uint64_t first_ = 0;  // The id in the whole trace of the window's first object.
  std::uint64_t made_ = 0;   // Before that object.
  boost::unordered_flat_map<std::uint64_t, Object> objects_;
  std::map<StaticId, ObjectId> statics_;
  std::map<std::tuple<ObjectId, ThreadId, trace::RootKind>, std::uint32_t> roots_;
  std::vector<std::tuple<ObjectId, std::uint32_t, ObjectId>> weak_edges_;
};

}  // namespace

trace::Opener cut_window(trace::Opener open, Window window) {
  return [open = std::move(open), window](trace::Parts parts) -> std::unique_ptr<trace::Source> {
    return std::make_unique<WindowSource>(open, window, parts);
  };
}

}  // namespace heapwright::lift
