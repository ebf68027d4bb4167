#include "heapwright/record/translator.hpp"

#include <algorithm>

namespace heapwright::record {

using trace::ClassKind;
using trace::Event;
using trace::Op;
using trace::RootKind;

Translator::Translator(Names& names, const trace::Header& header, std::uint64_t max_objects,
                       trace::native::Writer& writer, BirthObserver observer)
    : names_(names),
      catalog_(names.catalog()),
      alignment_(header.layout.alignment),
      has_uses_(header.has(trace::kHasUses) || !header.classes_with_uses.empty()),
      max_objects_(max_objects == 0 ? ~std::uint64_t{0} : max_objects),
      writer_(writer),
      observer_(std::move(observer)),
      statics_(catalog_.statics.size()),
      weak_slots_(catalog_.classes.size(), Names::kNoSlot) {
  for (std::uint32_t type = 0; type < weak_slots_.size(); ++type) {
    const auto& fields = catalog_.classes[ClassId{type}].references;
    for (std::uint32_t slot = 0; slot < fields.size(); ++slot) {
      if (!keeps_alive(fields[slot].strength)) weak_slots_[type] = slot;
    }
  }
}

/// Null for zero. So is an object whose birth was not logged, as when the stack overflowed in its hook.
inline const Translator::Object& Translator::find(Identity identity) {
  const Object& object = objects_.get(identity);
  if (object.number == 0 && identity != 0) ++lost_;
  return object;
}

inline std::uint32_t Translator::slot_of(const Object& holder, bool is_element, std::uint32_t number) const {
  if (!is_element) return names_.slot_at(holder.type, number);
  return number < graph_.slot_count(holder.node) ? number : Names::kNoSlot;
}

inline bool Translator::is_weak(const Object& holder, std::uint32_t slot) const {
  return weak_slots_[raw(holder.type)] == slot;
}

inline bool Translator::holds(const Object& holder, std::uint32_t slot, const Object& target) const {
  if (!is_weak(holder, slot)) return graph_.load(holder.node, slot) == target.node;
  const auto referent = referents_.find(holder.number);
  return (referent == referents_.end() ? ObjectId::kNull : referent->second) == target.id();
}

inline void Translator::set_slot(const Object& holder, std::uint32_t slot, const Object& target,
                                 std::uint8_t flags) {
  writer_.append(Event::store(thread_, holder.id(), slot, target.id(), flags));
  if (is_weak(holder, slot)) {
    referents_[holder.number] = target.id();
  } else {
    graph_.store(holder.node, slot, target.node);
  }
}

void Translator::set_static(StaticId field, const Object& target) {
  writer_.append(Event::static_store(thread_, field, target.id()));
  Node& value = statics_.at(raw(field));
  if (target.node != Node::kNull) graph_.add_root(target.node);
  if (value != Node::kNull) graph_.drop_root(value);
  value = target.node;
}

inline void Translator::settle() {
  const heap::Graph::Changes& changes = graph_.settle();
  for (const ObjectId id : changes.held) {
    writer_.append(Event::root_add(makers_.get(raw(id)), id, RootKind::kInferred));
  }
  for (const ObjectId id : changes.released) {
    writer_.append(Event::root_drop(makers_.get(raw(id)), id, RootKind::kInferred));
  }
  for (const ObjectId id : changes.dead) {
    writer_.append(Event::death(thread_, id));
    makers_.erase(raw(id));
  }
}

inline void Translator::bear(const Record& record) {
  settle();
  const ClassId type{record.detail};
  if (!catalog_.classes.contains(type))
    throw std::logic_error("the agent logged a class that it never noted");
  const trace::Class& layout = catalog_.classes[type];
  const bool is_array = layout.kind != ClassKind::kInstance;
  Bytes size = record.kind == Kind::kAdopted ? record.number : layout.base_size;
  if (is_array)
    size = (layout.base_size + Bytes{record.number} * layout.element_size + alignment_ - 1) & -alignment_;
  std::uint32_t caller = record.kind == Kind::kNew ? record.number : operands_.subject;
  if (is_application_site(record.value)) caller = record.value;

  const ObjectId id{++object_count_};
  const auto count = is_array ? record.number : static_cast<std::uint32_t>(layout.references.size());
  const SiteId site = names_.site(type, record.value, caller);
  writer_.append(Event::allocate(thread_, id, site, size, count));
  const std::uint32_t slots = layout.kind == ClassKind::kPrimitiveArray ? 0 : count;
  objects_.insert(record.subject, {object_count_, graph_.allocate(id, slots), type, {}});
  makers_.insert(object_count_, thread_);
  if (observer_) observer_(record.subject, id);
}

inline void Translator::store(const Record& record, bool is_element, std::uint8_t flags) {
  const Object& holder = find(record.subject);
  const Object& target = find(record.value);
  if (holder.number == 0) return;
  const bool news_only = record.kind == Kind::kFound || (flags & trace::kClearing) != 0;
  if (const std::uint32_t slot = slot_of(holder, is_element, record.number); slot != Names::kNoSlot) {
    if (!news_only || !holds(holder, slot, target)) set_slot(holder, slot, target, flags);
  } else if (const StaticId field = names_.static_at(record.subject, record.number);
             field != StaticId::kNone) {
    if (!news_only || statics_[raw(field)] != target.node) set_static(field, target);
  } else {
    ++lost_;
  }
}

[[gnu::noinline]] void Translator::copy(const Record& record, std::uint8_t flags) {
  const Object& to = find(record.subject);
  const Object& from = find(record.value);
  const std::uint32_t to_slot = operands_.subject;
  const std::uint32_t from_slot = operands_.value;
  if (to_slot + record.number > graph_.slot_count(to.node) ||
      from_slot + record.number > graph_.slot_count(from.node)) {
    ++lost_;
    return;
  }
  Event event = Event::copy(thread_, from.id(), from_slot, to.id(), to_slot, record.number);
  event.flags = flags;
  writer_.append(event);
  for (std::uint32_t step = 0; step < std::min(record.number, 64U); ++step) {
    graph_.prefetch(graph_.load(from.node, from_slot + step));
  }
  const bool downwards = from.node == to.node && to_slot > from_slot;
  for (std::uint32_t step = 0; step < record.number; ++step) {
    const std::uint32_t index = downwards ? record.number - 1 - step : step;
    graph_.store(to.node, to_slot + index, graph_.load(from.node, from_slot + index));
  }
}

[[gnu::noinline]] void Translator::clone(const Record& record) {
  const Object& to = find(record.subject);
  const Object& from = find(record.value);
  if (to.number == 0 || to.type != from.type) return;
  if (has_uses_) writer_.append(Event::use(thread_, from.id()));
  const std::uint32_t count = graph_.slot_count(to.node);
  if (catalog_.classes[to.type].kind == ClassKind::kInstance) {
    for (std::uint32_t slot = 0; slot < count; ++slot) {
      const Node node = graph_.load(from.node, slot);
      const Object target{static_cast<std::uint32_t>(graph_.id(node)), node};
      if (node != Node::kNull) set_slot(to, slot, target, trace::kNotAUse);
    }
  } else if (count > 0) {
    operands_ = {};
    copy({Kind::kCopy, 0, record.subject, record.value, count}, trace::kNotAUse);
  }
}

inline void Translator::load(const Record& record, bool is_element, std::uint8_t flags) {
  const Object& holder = find(record.subject);
  if (holder.number == 0) return;
  const std::uint32_t slot = slot_of(holder, is_element, record.number);
  // Only just after another thread's records can a load come after a store that it did not see.
  if (slot != Names::kNoSlot && (!just_switched_ || holds(holder, slot, find(record.value)))) {
    writer_.append({Op::kLoad, flags, thread_, holder.id(), 0, slot});
  } else if (flags == 0) {
    writer_.append(Event::use(thread_, holder.id()));
  }
}

[[gnu::noinline]] void Translator::change_root(const Record& record) {
  const Object& object = find(record.value);
  if (object.number == 0) return;
  const auto kind = static_cast<RootKind>(record.detail);
  if (record.kind == Kind::kRootAdd) {
    writer_.append(Event::root_add(names_.thread(record.number), object.id(), kind));
    graph_.add_root(object.node);
  } else {
    writer_.append(Event::root_drop(names_.thread(record.number), object.id(), kind));
    graph_.drop_root(object.node);
  }
}

[[gnu::noinline]] void Translator::mark(const Record& record) {
  const auto about_thread = [&](Op op) {
    writer_.append({.op = op, .thread = thread_, .index = raw(names_.thread(record.number))});
  };
  if (record.kind == Kind::kThreadStart) {
    about_thread(Op::kThreadStart);
  } else if (record.kind == Kind::kThreadJoin) {
    if (ended_threads_.contains(record.number)) about_thread(Op::kThreadJoin);  // Or else it timed out.
  } else if (record.kind == Kind::kThreadEnd) {
    if (!ended_threads_.insert(record.number).second) return;
    nesting_.unwind(names_.thread(record.number), 0);
    writer_.append({Op::kThreadEnd, 0, names_.thread(record.number)});
  } else if (record.kind == Kind::kTime) {
    writer_.append({.op = Op::kTime, .thread = thread_, .value = std::uint64_t{record.number} * 1000});
  } else {
    writer_.append({Op::kCollection, raw(trace::CollectionCause::kProgram), thread_});
  }
}

inline void Translator::translate(const Record& record, std::uint8_t ahead) {
  // It is the highest flag. To test its bit, GCC spills the byte and loads a word, which stalls.
  const std::uint8_t flags = ahead >= kInConstructor ? trace::kNotAUse : 0;
  switch (record.kind) {
    case Kind::kOperands: operands_ = record; break;
    case Kind::kThread: thread_ = names_.thread(record.number); break;
    case Kind::kNew:
    case Kind::kNewArray:
    case Kind::kAdopted: return bear(record);
    case Kind::kStore:
    case Kind::kStoreElement: return store(record, record.kind == Kind::kStoreElement, record.detail | flags);
    case Kind::kFound: return store(record, record.detail != 0, trace::kNotAUse);
    case Kind::kStoreStatic:
      if (record.number != 0) set_static(StaticId{record.number}, find(record.value));
      break;
    case Kind::kCopy: return copy(record, 0);
    case Kind::kClone: return clone(record);
    case Kind::kLoad:
    case Kind::kLoadElement: return load(record, record.kind == Kind::kLoadElement, flags);
    case Kind::kLoadStatic:
      if (record.number != 0) writer_.append(Event::static_load(thread_, StaticId{record.number}));
      break;
    case Kind::kUse:
      if (const Object& object = find(record.subject); object.number != 0 && flags == 0) {
        writer_.append(Event::use(thread_, object.id()));
      }
      break;
    case Kind::kAccess:
      if (const Object& object = find(record.subject); object.number != 0) {
        writer_.append({record.detail % 2 == 1 ? Op::kWrite : Op::kRead,
                        static_cast<std::uint8_t>(record.detail / 2 | flags), thread_, object.id(), 0,
                        record.number, 0, record.value});
      }
      break;
    case Kind::kRootAdd:
    case Kind::kRootDrop: return change_root(record);
    case Kind::kThreadStart:
    case Kind::kThreadEnd:
    case Kind::kThreadJoin:
    case Kind::kTime:
    case Kind::kCollection: return mark(record);
    case Kind::kCall: return nesting_.call(thread_, record.detail, names_.frame(record.number));
    case Kind::kReturn: return nesting_.unwind(thread_, record.number, find(record.value).id());
    case Kind::kRequestBegin: return nesting_.begin_request(thread_, names_.frame(record.number));
    case Kind::kRequestEnd: return nesting_.end_request(thread_);
    case Kind::kConstructed:
    case Kind::kAcquire:
    case Kind::kOnStack: break;  // These only mention.
  }
}

inline void Translator::start_hold(Identity identity) {
  if (objects_.get(identity).number == 0) return;
  Object& object = objects_.at(identity);
  if (object.holder == ThreadId::kNone) {
    object.holder = thread_;
  } else {
    other_holds_.insert(hold_key(raw(thread_), identity));
  }
  writer_.append(Event::root_add(thread_, object.id()));
  graph_.add_root(object.node);
}

inline void Translator::end_hold(Identity identity, ThreadId thread) {
  const Object& object = objects_.get(identity);
  if (object.holder == thread) {
    objects_.at(identity).holder = ThreadId::kNone;
  } else if (other_holds_.empty() || other_holds_.erase(hold_key(raw(thread), identity)) == 0) {
    return;
  }
  writer_.append(Event::root_drop(thread, object.id()));
  graph_.drop_root(object.node);
}

inline void Translator::retire(Identity identity) {
  const Object& object = objects_.get(identity);
  if (object.number == 0) return;
  graph_.retire(object.node);
  if (weak_slots_[raw(object.type)] != Names::kNoSlot) referents_.erase(object.number);
  objects_.erase(identity);
}

inline void Translator::follow_up(const Record& record, std::uint8_t ahead) {
  if ((ahead & kSubjectsHoldEnds) != 0) end_hold(record.subject, thread_);
  if ((ahead & kValuesHoldEnds) != 0) {
    end_hold(record.value, record.kind == Kind::kOnStack ? names_.thread(record.number) : thread_);
  }
  if ((ahead & kHoldStarts) != 0) start_hold(record.kind <= Kind::kNewArray ? record.subject : record.value);
  if ((ahead & kSubjectsLast) != 0) retire(record.subject);
  if ((ahead & kValuesLast) != 0) retire(record.value);
}

void Translator::finish() {
  nesting_.unwind_all();
  settle();
}

[[gnu::flatten]] bool Translator::take(std::span<const Record> records, std::span<const char> ahead) {
  for (std::size_t index = 0; index < records.size(); ++index) {
    // Most of the time would otherwise go on waiting for memory.
    constexpr std::size_t kLead = 8;
    if (index + 2 * kLead < records.size()) {
      objects_.prefetch(records[index + 2 * kLead].subject);
      objects_.prefetch(records[index + 2 * kLead].value);
      graph_.prefetch(objects_.get(records[index + kLead].subject).node);
      graph_.prefetch(objects_.get(records[index + kLead].value).node);
    }
    const Record& record = records[index];
    if (object_count_ == max_objects_ && record.kind >= Kind::kNew && record.kind <= Kind::kAdopted)
      return false;
    const auto flags = static_cast<std::uint8_t>(ahead[index]);
    translate(record, flags);

    follow_up(record, flags);
    // What the agent logs while it adopts an object comes between a load and that load's record.
    if (record.kind != Kind::kOperands && record.kind != Kind::kAdopted && record.kind != Kind::kFound) {
      just_switched_ = record.kind == Kind::kThread;
    }
  }
  return true;
}

}  // namespace heapwright::record
