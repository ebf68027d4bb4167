#include "heapwright/lift/application.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "heapwright/base/error.hpp"
#include "heapwright/base/id_map.hpp"
#include "heapwright/lift/excerpt.hpp"

namespace heapwright::lift {
namespace {

class ApplicationSource final : public Excerpt {
 public:
  ApplicationSource(const trace::Opener& open, trace::Parts parts) : Excerpt(open, parts) {}

 private:
  using Event = trace::Event;
  using Op = trace::Op;

  struct Object {
    ObjectId renumbered{};  // Null if it is left out.
    SiteId site{};
    bool is_alive = false;
    bool has_slots = false;
  };

  void take(const Event& event) override {
    if (event.op == Op::kAllocate) return allocate(event);
    if (event.op == Op::kStore) return store(event, event.slot, renumber(event, event.target()));
    if (event.op == Op::kCopy) return copy(event);
    Event passed = event;
    if (event.op == Op::kStaticStore) {
      passed.value = raw(renumber(event, event.target()));
      if (passed.value != 0) statics_.insert(event.index);
      if (statics_.contains(event.index)) give(passed);
    } else if (part_of(event.op) == trace::kMarks) {
      passed.object = objects_.get(raw(event.object)).renumbered;
      give(passed);
    } else {
      passed.object = renumber(event, event.object);
      if (event.op == Op::kDeath) return die(event);
      if (passed.object != ObjectId::kNull || event.object == ObjectId::kNull) give(passed);
    }
  }

  void finish() override {
    if (made_ == 0) fail("the trace has no object that the application made: lift it without --application");
    bury();
  }

  ObjectId renumber(const Event& event, ObjectId id) const {
    const Object& object = objects_.get(raw(id));
    if (!object.is_alive && id != ObjectId::kNull) reject_object(event, id, "is not alive");
    return object.renumbered;
  }

  std::span<ObjectId> slots(const Event& event, ObjectId id, std::uint64_t first, std::uint64_t count) {
    return checked(event, id, slots_[raw(id)], first, count);
  }

  void allocate(const Event& event) {
    bury();
    thread_ = event.thread;
    const trace::Site& site = catalog().sites[event.site()];
    const trace::Class& type = catalog().classes[site.type];
    const bool is_kept = type.application || catalog().frames[site.frame].application ||
                         catalog().frames[site.application_frame].application;
    // An array's are needed in case it is copied to one that is left out.
    const bool has_slots = !is_kept || type.kind == trace::ClassKind::kReferenceArray;
    if (has_slots) slots_[raw(event.object)].resize(type.slot_count(event));
    Event passed = event;
    passed.object = is_kept ? ObjectId{++made_} : ObjectId::kNull;
    objects_.insert(raw(event.object), {passed.object, event.site(), true, has_slots});
    if (is_kept) give(passed);
  }

  void store(const Event& event, std::uint32_t slot, ObjectId target) {
    const ObjectId holder = renumber(event, event.object);
    const Object& object = objects_.get(raw(event.object));
    if (holder != ObjectId::kNull) {
      if (object.has_slots) slots(event, event.object, slot, 1)[0] = target;
      return give(Event::store(event.thread, holder, slot, target, event.flags));
    }
    if (!keeps_alive(catalog().class_of(object.site).strength(slot))) return;
    const ObjectId old = std::exchange(slots(event, event.object, slot, 1)[0], target);
    if (old == target) return;
    if (target != ObjectId::kNull) give(Event::root_add(event.thread, target, trace::RootKind::kVm));
    if (old != ObjectId::kNull) give(Event::root_drop(event.thread, old, trace::RootKind::kVm));
  }

  void copy(const Event& event) {
    const ObjectId giver = renumber(event, event.target());
    const ObjectId taker = renumber(event, event.object);
    const auto from = slots(event, event.target(), event.index, event.count);
    values_.assign(from.begin(), from.end());
    if (giver == ObjectId::kNull || taker == ObjectId::kNull) {
      for (std::uint32_t at = 0; at < event.count; ++at) store(event, event.slot + at, values_[at]);
      return;
    }
    std::copy(values_.begin(), values_.end(), slots(event, event.object, event.slot, event.count).begin());
    Event passed = event;
    passed.object = taker;
    passed.value = raw(giver);
    give(passed);
  }

  void die(const Event& event) {
    const Object object = objects_.get(raw(event.object));
    if (object.renumbered != ObjectId::kNull) {
      dead_.push_back(object.renumbered);
    } else {
      for (const ObjectId target : slots_[raw(event.object)]) {
        if (target != ObjectId::kNull) give(Event::root_drop(thread_, target, trace::RootKind::kVm));
      }
    }
    if (object.has_slots) slots_.erase(raw(event.object));
    objects_.erase(raw(event.object));
  }

  /// Deaths wait until all the roots that go with them are dropped.
  void bury() {
    for (const ObjectId object : dead_) give(Event::death(thread_, object));
    dead_.clear();
  }

  IdMap<Object> objects_;
  boost::unordered_flat_map<std::uint64_t, std::vector<ObjectId>> slots_;  // With the new ids.
  boost::unordered_flat_set<std::uint32_t> statics_;                       // That have held what is kept.
  std::vector<ObjectId> dead_;
  std::vector<ObjectId> values_;
  std::uint64_t made_ = 0;
  ThreadId thread_{};
};

}  // namespace

trace::Opener keep_application(trace::Opener open) {
  return [open = std::move(open)](trace::Parts parts) -> std::unique_ptr<trace::Source> {
    return std::make_unique<ApplicationSource>(open, parts);
  };
}

}  // namespace heapwright::lift
