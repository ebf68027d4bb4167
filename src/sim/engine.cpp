#include "heapwright/sim/engine.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/charts.hpp"
#include "heapwright/sim/layout.hpp"

namespace heapwright::sim {

using trace::Event;
using trace::Op;

namespace {

[[noreturn, gnu::cold]] void reject_freed(const trace::Source& source, const Event& event, ObjectId id) {
  source.reject(event,
                fmt::format("object {} is used after it was freed (--verify tells whether the trace or "
                            "the collector is at fault)",
                            raw(id)));
}

[[noreturn, gnu::cold]] void reject_slot(const trace::Source& source, const Event& event,
                                         const Object& object, std::uint64_t slot) {
  source.reject(event, fmt::format("object {} has no slot {}: it has {}", raw(object.id()), slot,
                                   object.slots().size()));
}

}  // namespace

std::string no_room_text(std::string_view place, Bytes size, Bytes used, Bytes heap_bytes) {
  return fmt::format("{}: no room for an object of {}, with {} of the heap's {} in use", place,
                     format_bytes(size), format_bytes(used), format_bytes(heap_bytes));
}

trace::Parts Engine::parts_for(const CollectorType& type, std::span<Listener* const> listeners) {
  trace::Parts parts =
      type.frees_reachable ? trace::kGraph | trace::kAccesses | trace::kMarks : trace::kGraph;
  for (const Listener* listener : listeners) {
    if (listener->interests().touches) parts = parts | trace::kAccesses;
    if (listener->interests().events) parts = trace::kEverything;
  }
  return parts;
}

Engine::Engine(const trace::Opener& open, const CollectorType& type, const Options& options,
               std::span<Listener* const> listeners)
    : open_(open), type_(type), options_(options), listeners_(listeners) {
  for (Listener* listener : listeners) {
    if (listener->interests().events) event_listeners_.push_back(listener);
  }
  const trace::Parts parts = parts_for(type, listeners) | trace::kMarks;
  start(parts);
  if (hooks_.loads) {
    if (!source_->header().has(trace::kHasLoads)) {
      fail("{} has a read barrier, so it needs a trace with loads: record without --no-uses", type.name);
    }
    // Only a collector can say that it wants loads, and it is made from a source that is already open.
    if ((parts & trace::kAccesses) == 0) start(parts | trace::kAccesses);
  }
  trigger_ = watermark_ = watermark_bytes(options, collector_->capacity());
}

void Engine::start(trace::Parts parts) {
  collector_.reset();
  source_ = open_(parts);
  heap_ = std::make_unique<Heap>(*source_, store_, options_.heap_bytes, listeners_);
  Settings settings(type_.name, options_.tuning);
  collector_ = type_.make(*heap_, settings);
  hooks_ = collector_->hooks();
  result_ = {.collector = std::string(type_.name),
             .heap_bytes = options_.heap_bytes,
             .settings = settings.finish(),
             .costs = options_.costs};
}

Result Engine::run(const Progress& progress) {
  begin();
  for (auto batch = source_->next(); !batch.empty() && feed(batch); batch = source_->next()) {
    progress(source_->fraction());
  }
  return finish();
}

void Engine::begin() {
  for (Listener* listener : listeners_) listener->on_start(*heap_, collector_->address_limit());
}

bool Engine::feed(std::span<const Event> batch) {
  try {
    return replay(batch);
  } catch (const Violation& violation) {
    note(violation, event_ != nullptr ? source_->locate(*event_) : "in the trace");
    return false;
  }
}

void Engine::note(const Violation& violation, std::string_view place) {
  result_.outcome = Outcome::kVerifyFailed;
  result_.failure = fmt::format("{}: {}", place, violation.what());
}

Result Engine::finish() {
  try {
    if (result_.outcome == Outcome::kOk) {
      result_.ending = source_->ending();
      if (options_.final_collection) collect({.cause = Cause::kFinal, .full = true});
    }
    for (Listener* listener : listeners_) listener->on_finish(result_.outcome);
  } catch (const Violation& violation) {
    note(violation, "at the end");
    for (Listener* listener : listeners_) listener->on_finish(result_.outcome);
  }

  take_pauses();
  if (source_->header().has(trace::kHasRequests)) {
    result_.requests = requests_.finish(effort());
    result_.requests->pools = collector_->pool_use();
  }
  Totals& totals = result_.totals;
  totals.work = heap_->work_;
  totals.concurrent_ms = options_.costs.collector_ms(totals.work - paused_);
  totals.barrier_ms = options_.costs.barrier_ms(totals.work);
  result_.allocated_bytes = heap_->clock();
  result_.objects_at_end = store_.count();
  result_.bytes_at_end = heap_->used();
  return std::move(result_);
}

[[gnu::always_inline]] inline Object& Engine::object_of(const Event& event, ObjectId id) {
  Object* object = store_.find(id);
  if (object == nullptr) reject_freed(*source_, event, id);
  return *object;
}

[[gnu::always_inline]] inline Object* Engine::referent(const Event& event, ObjectId id) {
  Object* object = store_.find(id);
  if (object == nullptr && !type_.frees_reachable) reject_freed(*source_, event, id);
  return object;
}

[[gnu::always_inline]] inline Object* Engine::target_of(const Event& event) {
  return event.target() == ObjectId::kNull ? nullptr : referent(event, event.target());
}

inline void Engine::check_slots(const Event& event, const Object& object, std::uint32_t first,
                                std::uint32_t count) {
  const std::uint64_t end = std::uint64_t{first} + count;
  if (end > object.slot_count_) reject_slot(*source_, event, object, end - 1);
}

inline bool Engine::is_weak(const Object& object, std::uint32_t slot) const {
  return object.has_weak_slots_ && !keeps_alive(source_->catalog().class_of(object.site_).strength(slot));
}

inline void Engine::write(Object& holder, std::uint32_t slot, Object* target) {
  Object* old_target = std::exchange(holder.writable_slots()[slot], target);
  if (hooks_.stores) collector_->on_store(holder, slot, old_target, target);
}

[[gnu::always_inline]] inline void Engine::store(const Event& event) {
  Object& holder = object_of(event, event.object);
  check_slots(event, holder, event.slot, 1);
  if (heap_->touched()) heap_->touch_slots(holder, event.slot, 1, Actor::kProgram, true);
  if (!is_weak(holder, event.slot)) write(holder, event.slot, target_of(event));
}

void Engine::copy(const Event& event) {
  const Object& from = object_of(event, event.target());
  Object& to = object_of(event, event.object);
  check_slots(event, from, event.index, event.count);
  check_slots(event, to, event.slot, event.count);
  if (heap_->touched()) {
    heap_->touch_slots(from, event.index, event.count, Actor::kProgram, false);
    heap_->touch_slots(to, event.slot, event.count, Actor::kProgram, true);
  }
  if (!hooks_.stores && !to.has_weak_slots_) {
    std::memmove(to.writable_slots() + event.slot, from.slots().data() + event.index,
                 event.count * sizeof(void*));
    return;
  }
  const bool backwards = &from == &to && event.slot > event.index;
  for (std::uint32_t done = 0; done < event.count; ++done) {
    const std::uint32_t i = backwards ? event.count - 1 - done : done;
    if (!is_weak(to, event.slot + i)) write(to, event.slot + i, from.slots()[event.index + i]);
  }
}

[[gnu::always_inline]] inline void Engine::add_root(Object& object, ThreadId thread, trace::RootKind kind) {
  heap_->roots_.add(object);
  if (hooks_.roots) collector_->on_root_add(object, thread, kind);
}

[[gnu::always_inline]] inline void Engine::drop_root(const Event& event, Object& object) {
  if (!object.rooted()) source_->reject(event, "a root is dropped that was never added");
  heap_->roots_.drop(object);
  if (hooks_.roots) collector_->on_root_drop(object);
}

void Engine::store_static(const Event& event) {
  Object* target = target_of(event);
  touch_static(event.field(), true);
  if (target != nullptr) add_root(*target, event.thread, trace::RootKind::kStatic);
  if (Object* old_target = store_.find(std::exchange(statics_[raw(event.field())], event.target())))
    drop_root(event, *old_target);
}

void Engine::touch_static(StaticId field, bool write) {
  if (!heap_->touched()) return;
  const Bytes size = known_layout(source_->header()).reference_size;
  heap_->touch({kStaticsAddress + raw(field) * size, size, Actor::kProgram, write});
}

void Engine::access(const Event& event) {
  if (event.op == Op::kStaticLoad) return touch_static(event.field(), false);
  const bool write = event.op == Op::kWrite;
  if (event.object == ObjectId::kNull) {
    // A primitive static field. Each class has a page of its own, above those of the references.
    constexpr Address kPrimitives = kStaticsAddress + (Address{1} << 40);
    heap_->touch({kPrimitives + event.index * 4 * kKiB + event.slot, std::clamp<Bytes>(event.count, 1, 8),
                  Actor::kProgram, write});
    return;
  }
  Object& object = object_of(event, event.object);
  if (event.op == Op::kLoad) {
    check_slots(event, object, event.slot, 1);
    if (heap_->touched()) heap_->touch_slots(object, event.slot, 1, Actor::kProgram, false);
    if (hooks_.loads) collector_->on_load(object, event.slot, event.thread);
  } else {
    heap_->touch(object, event.slot, event.op == Op::kUse ? Heap::kHeaderBytes : event.count, Actor::kProgram,
                 write);
  }
}

[[gnu::always_inline]] inline bool Engine::allocate(const Event& event) {
  if (requests_.has_ended() && hooks_.requests) after_requests();
  const Shape shape = shapes_[raw(event.site())];
  Object& object = store_.make(shape.has_slots ? event.count : 0);
  const Bytes size = simulated_size(event);
  object.id_ = event.object;
  object.site_ = event.site();
  object.size_low_ = static_cast<std::uint32_t>(size);
  object.size_high_ = static_cast<std::uint16_t>(size >> 32);
  object.has_weak_slots_ = shape.has_weak_slots;

  Heap& heap = *heap_;
  if (hooks_.steps && collector_->step(object, event.thread)) collect({Cause::kPolicy, size, event.thread});
  if (heap.used() + size > trigger_) collect({Cause::kWatermark, size, event.thread, true});
  Address address = collector_->allocate(object, event.thread);
  if (address == kNoRoom) address = collect_and_allocate(object, event.thread);
  if (address == kNoRoom) {
    result_.outcome = Outcome::kOutOfMemory;
    result_.failure = no_room_text(source_->locate(event), size, heap.used(), heap.size());
    return false;
  }

  object.address_ = address;
  store_.index(object);
  heap.clock_ += size;
  ++result_.objects;
  for (Listener* listener : heap.object_listeners_) listener->on_allocate(object);
  if (heap.touched()) heap.touch({address, size, Actor::kProgram, true});
  if (heap.clock_ >= next_sample_) sample();
  return true;
}

bool Engine::replay(std::span<const Event> batch) {
  const trace::Catalog& catalog = source_->catalog();
  statics_.resize(catalog.statics.size());
  while (shapes_.size() < catalog.sites.size()) {
    const trace::Class& type = catalog.class_of(SiteId{static_cast<std::uint32_t>(shapes_.size())});
    shapes_.push_back({type.kind != trace::ClassKind::kPrimitiveArray,
                       !std::ranges::all_of(type.references, trace::keeps_alive, &trace::Field::strength)});
  }

  const bool watched = !event_listeners_.empty() || hooks_.events;
  for (const Event& event : batch) {
    if (constexpr int kLead = 8; batch.data() + batch.size() - &event > 2 * kLead)
      store_.prefetch((&event)[kLead].object, (&event)[2 * kLead].object);
    if (watched) {
      event_ = &event;
      for (Listener* listener : event_listeners_) listener->on_event(event);
      if (hooks_.events) collector_->on_event(event);
    }
    switch (event.op) {
      case Op::kAllocate:
        if (!allocate(event)) return false;
        break;
      case Op::kStore: store(event); break;
      case Op::kStaticStore: store_static(event); break;
      case Op::kCopy: copy(event); break;
      case Op::kRootAdd:
        if (Object* object = referent(event, event.object))
          add_root(*object, event.thread, event.root_kind());
        break;
      case Op::kRootDrop:
        if (Object* object = referent(event, event.object)) drop_root(event, *object);
        break;
      case Op::kRequestBegin:
      case Op::kRequestEnd: mark_request(event); break;
      default:
        if (part_of(event.op) == trace::kAccesses) access(event);
    }
  }
  return true;
}

Address Engine::collect_and_allocate(Object& object, ThreadId thread) {
  const Scope scope = collect({Cause::kAllocation, object.size(), thread});
  const Address address = collector_->allocate(object, thread);
  if (address != kNoRoom || (scope.full && !scope.stall)) return address;
  collect({Cause::kAllocation, object.size(), thread, true});
  return collector_->allocate(object, thread);
}

Scope Engine::collect(const Demand& demand) {
  Heap& heap = *heap_;
  Collection collection{.cause = demand.cause,
                        .after_objects = result_.objects,
                        .clock = heap.clock(),
                        .bytes_before = heap.used()};
  for (Listener* listener : listeners_) listener->on_collection_begin();
  heap.pause([&] { collection.scope = collector_->collect(demand); });
  collection.live_objects = store_.count();
  collection.live_bytes = heap.used();
  collection.fragmentation = collector_->free_space().fragmentation();
  collection.work = heap.work_ - std::exchange(reported_, heap.work_);
  collection.pause_ms = take_pauses();
  trigger_ = heap.used() + demand.size <= watermark_ ? watermark_ : ~Bytes{0};

  Totals& totals = result_.totals;
  ++(collection.scope.full ? totals.full_collections : totals.minor_collections);
  totals.stalls += collection.scope.stall ? 1 : 0;
  totals.max_fragmentation = std::max(totals.max_fragmentation, collection.fragmentation);
  if (result_.collections.size() < options_.max_listed_collections) result_.collections.push_back(collection);
  for (Listener* listener : listeners_) listener->on_collection_end(collection);
  return collection.scope;
}

void Engine::mark_request(const Event& event) {
  if (event.op == Op::kRequestBegin) {
    if (requests_.begin(event.thread, effort()) && hooks_.requests)
      collector_->on_request_begin(event.thread);
  } else if (requests_.end(event.thread, effort()) && hooks_.requests) {
    collector_->on_request_end(event.thread);
  }
}

void Engine::after_requests() {
  requests_.enter_epilogue(false, effort());
  if (collector_->after_requests()) {
    requests_.enter_epilogue(true, effort());
    collect({.cause = Cause::kPolicy, .full = true});
  }
  requests_.leave_epilogue(effort());
}

Effort Engine::effort() const {
  return {heap_->work_, result_.totals.collections(), pauses_taken_ + heap_->pauses_.size()};
}

double Engine::take_pauses() {
  double sum = 0;
  for (const Work& work : heap_->pauses_) {
    const double pause_ms = options_.costs.pause_ms(work);
    sum += pause_ms;
    result_.totals.max_pause_ms = std::max(result_.totals.max_pause_ms, pause_ms);
    paused_ = paused_ + work;
  }
  pauses_taken_ += heap_->pauses_.size();
  heap_->pauses_.clear();
  result_.totals.pause_ms += sum;
  return sum;
}

void Engine::sample() {
  next_sample_ = next_sample(heap_->clock());
  for (Listener* listener : listeners_) listener->on_sample();
}

}  // namespace heapwright::sim
