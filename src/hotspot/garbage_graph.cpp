#include "heapwright/hotspot/garbage_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace heapwright::hotspot {

using trace::Event;
using trace::Op;

GarbageGraph::GarbageGraph(const trace::Source& source, Bytes tick, std::vector<Sample>& samples,
                           Undertaker undertaker)
    : source_(source),
      shift_(std::countr_zero(std::bit_ceil(tick))),
      samples_(samples),
      undertaker_(std::move(undertaker)) {}

void GarbageGraph::apply(const Event& event) {
  switch (event.op) {
    case Op::kAllocate: return allocate(event);
    case Op::kStore: return store(event);
    case Op::kCopy: return copy(event);
    case Op::kStaticStore: return note_stored(event.target());
    case Op::kDeath:
      if (std::exchange(named_by(event, event.object).dying, true))
        source_.reject(event, "an object dies twice");
      return dying_.push_back(event.object);
    default: return;
  }
}

GarbageGraph::Object& GarbageGraph::named_by(const Event& event, ObjectId id) const {
  Object* object = find(id);
  if (object == nullptr) source_.reject(event, fmt::format("object {} is not alive", raw(id)));
  return *object;
}

void GarbageGraph::allocate(const Event& event) {
  if (!dying_.empty()) bury();
  if (spare_.empty()) spare_.push_back(&pool_.emplace_back());
  Object& object = *objects_.insert(raw(event.object), spare_.back());
  spare_.pop_back();
  newest_ = event.object;
  object.birth = clock_ += event.size();
  object.size = event.size();
  object.site = event.site();
  object.stored = object.dying = false;
  object.keeper = {};
  object.slots.assign(source_.catalog().class_of(event.site()).slot_count(event), ObjectId::kNull);
}

void GarbageGraph::store(const Event& event) {
  Object& holder = named_by(event, event.object);
  if (event.slot >= holder.slots.size()) source_.reject(event, "the slot is out of range");
  holder.slots[event.slot] = event.target();
  note_stored(event.target());
}

void GarbageGraph::note_stored(ObjectId id) {
  constexpr std::uint64_t kNewest = 1024;
  if (Object* object = raw(newest_) - raw(id) < kNewest ? find(id) : nullptr) object->stored = true;
}

void GarbageGraph::copy(const Event& event) {
  const auto& from = named_by(event, event.target()).slots;
  auto& to = named_by(event, event.object).slots;
  if (Bytes{event.index} + event.count > from.size() || Bytes{event.slot} + event.count > to.size()) {
    source_.reject(event, "the slots are out of range");
  }
  if (event.count > 0) std::memmove(&to[event.slot], &from[event.index], event.count * sizeof(ObjectId));
}

/// What dies together is buried from its eldest member, which is promoted no later than the others.
void GarbageGraph::bury() {
  std::ranges::sort(dying_);
  for (const ObjectId id : dying_) {
    if (find(id) != nullptr) bury_from(id);
  }
  dying_.clear();
}

void GarbageGraph::bury_from(ObjectId eldest) {
  const auto take = [&](ObjectId id, Object* object) {
    objects_.erase(raw(id));
    pending_.push_back(object);
  };
  take(eldest, find(eldest));
  while (!pending_.empty()) {
    Object& dead = *pending_.back();
    pending_.pop_back();
    undertaker_(dead, clock_);
    const trace::Class& type = source_.catalog().class_of(dead.site);
    // Most objects die in the tick of their birth with no keeper, and so keep nothing.
    const bool may_keep = dead.keeper || tick_of(dead.birth) < tick_of(clock_);
    for (std::uint32_t slot = 0; may_keep && slot < dead.slots.size(); ++slot) {
      Object* child = find(dead.slots[slot]);
      if (child == nullptr || !keeps_alive(type.strength(slot))) continue;
      // A child that is as old as the whole chain is promoted first, and needs no keeper.
      if (std::min(dead.keeper.eldest, tick_of(dead.birth)) < tick_of(child->birth)) {
        const Keeper keeper = keeper_for_children(dead);
        if (keeper.birth <= child->keeper.birth) child->keeper = keeper;
      }
      if (child->dying) take(dead.slots[slot], child);
    }
    dead.slots.clear();
    dead.slots.shrink_to_fit();
    spare_.push_back(&dead);
  }
}

GarbageGraph::Keeper GarbageGraph::keeper_for_children(const Object& dead) {
  const std::uint32_t birth = tick_of(dead.birth);
  const std::uint32_t death = tick_of(clock_);
  if (dead.keeper.birth <= birth && dead.keeper.death == death) return dead.keeper;
  return {birth, death, std::min(birth, dead.keeper.eldest), sample_of(dead.keeper)};
}

SampleId GarbageGraph::sample_of(const Keeper& keeper) {
  if (!keeper) return kNoSample;
  const auto [entry, added] =
      keepers_.try_emplace({std::uint64_t{keeper.birth} << 32 | keeper.death, keeper.next},
                           static_cast<SampleId>(samples_.size()));
  if (added) {
    samples_.push_back({.birth = Bytes{keeper.birth} << shift_,
                        .death = (Bytes{keeper.death} + 1) << shift_,
                        .keeper = keeper.next});
  }
  return entry->second;
}

void GarbageGraph::finish() {
  bury();
  for (Object& object : pool_) {
    object.keeper = {};
    if (!object.dying) undertaker_(object, kNever);
  }
}

}  // namespace heapwright::hotspot
