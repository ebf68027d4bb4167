#include "heapwright/dist/translator.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"

namespace heapwright::dist {
namespace {

constexpr std::uint64_t kMostBeats = 32;
constexpr std::size_t kLookAhead = 16;
constexpr std::size_t kLeastStretch = 4096;

}  // namespace

Schedule::Schedule(std::uint64_t objects, std::uint32_t cycles)
    : objects_(objects),
      periods_(std::clamp<std::uint64_t>(objects, 1, cycles + std::uint64_t{1})),
      beats_(std::clamp<std::uint64_t>(objects / periods_, 1, kMostBeats)) {}

std::uint64_t Schedule::due(std::uint64_t cut) const { return cut * objects_ / (periods_ * beats_); }

Translator::Translator(const Subject& subject, const Options& options)
    : options_(options),
      last_object_(subject.objects),
      source_(subject.open(trace::kGraph | trace::kAccesses | trace::kDeaths | trace::kAllocations)),
      schedule_(subject.objects, options.cycles),
      placement_(options.seed),
      next_cut_(schedule_.due(1)) {}

void Translator::fill(Stretch& stretch) {
  stretch_ = &stretch;
  stretch.steps.clear();
  stretch.moments.clear();
  while (stretch.steps.size() < kLeastStretch && !stretch.is_last) translate_batch();
  stretch.fraction = static_cast<double>(now_.objects) / static_cast<double>(last_object_ + 1);
}

void Translator::translate_batch() {
  const auto batch = source_->next();
  if (batch.empty()) return finish();
  const auto& classes = source_->catalog().classes;
  while (weak_classes_.size() < classes.size()) {
    weak_classes_.push_back(
        std::ranges::any_of(classes[ClassId{static_cast<std::uint32_t>(weak_classes_.size())}].references,
                            [](const trace::Field& field) { return !keeps_alive(field.strength); }));
  }
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (index + kLookAhead < batch.size()) directory_.prefetch(raw(batch[index + kLookAhead].object));
    const trace::Event& event = batch[index];
    if (event.op == trace::Op::kAllocate && now_.objects == last_object_) return finish();
    translate(event);
  }
}

inline void Translator::add(const Step& step) { stretch_->steps.emplace_back(step).node = node_; }

inline Ref Translator::find(const trace::Event& event, ObjectId id) const {
  const Entry& entry = directory_.get(raw(id));
  if (entry.alive != 0) return {raw(id), static_cast<NodeId>(entry.home)};
  if (id != ObjectId::kNull) source_->reject(event, fmt::format("object {} is dead", raw(id)));
  return {};
}

inline bool Translator::is_weak(ObjectId holder, std::uint32_t slot) const {
  return directory_.get(raw(holder)).has_weak_slots != 0 &&
         !keeps_alive(source_->catalog().classes[weak_holders_.at(raw(holder))].strength(slot));
}

inline void Translator::translate(const trace::Event& event) {
  using trace::Op;
  if (event.op == Op::kDeath) {
    if (!find(event, event.object)) source_->reject(event, "null cannot die");
    const Entry entry = directory_.get(raw(event.object));
    now_.live.remove(raw(event.object), entry.size);
    if (entry.has_weak_slots != 0) weak_holders_.erase(raw(event.object));
    return directory_.erase(raw(event.object));
  }
  if (event.thread != thread_) {
    thread_ = event.thread;
    node_ = (std::max(raw(thread_), 1U) - 1) % options_.nodes;
  }
  if (event.op == Op::kAllocate) return allocate(event);
  if (event.op == Op::kStaticLoad)
    return add({.op = Step::Op::kLoad, .slot = event.index, .object = kStatics});
  if (event.op == Op::kStaticStore) {
    return add({.op = Step::Op::kStore,
                .slot = event.index,
                .object = kStatics,
                .target = find(event, event.target())});
  }
  const Ref object = find(event, event.object);
  if (event.op >= Op::kUse) return add({.op = Step::Op::kAccess, .object = object ? object : kStatics});
  if (!object) source_->reject(event, "the object is null");
  if (event.op == Op::kCopy) return copy(event);
  if (event.op == Op::kRootAdd) return add({.op = Step::Op::kRootAdd, .object = object});
  if (event.op == Op::kRootDrop) return add({.op = Step::Op::kRootDrop, .object = object});
  // A weak slot is to the collector as a primitive field is.
  if (is_weak(event.object, event.slot)) return add({.op = Step::Op::kAccess, .object = object});
  if (event.op == Op::kLoad) return add({.op = Step::Op::kLoad, .slot = event.slot, .object = object});
  add({.op = Step::Op::kStore, .slot = event.slot, .object = object, .target = find(event, event.target())});
}

void Translator::allocate(const trace::Event& event) {
  if (now_.objects == next_cut_) {
    cut(++cuts_ % schedule_.beats() == 0 ? Step::Op::kFlip : Step::Op::kWave);
    next_cut_ = schedule_.due(cuts_ + 1);
  }
  NodeId home = node_;
  if (static_cast<double>(placement_.next() >> 11) * 0x1p-53 < options_.remote_share)
    home = (node_ + 1 + placement_.below(options_.nodes - 1)) % options_.nodes;

  const std::uint64_t id = ++now_.objects;
  const ClassId type = source_->catalog().sites[event.site()].type;
  const bool has_weak_slots = weak_classes_[raw(type)];
  if (has_weak_slots) weak_holders_.emplace(id, type);
  directory_.insert(id, {event.size(), home, 1, has_weak_slots});
  now_.live.add(id, event.size());
  add({.op = Step::Op::kAllocate,
       .count = source_->catalog().classes[type].slot_count(event),
       .object = Ref(id, home),
       .size = event.size()});
}

void Translator::copy(const trace::Event& event) {
  const Ref to = find(event, event.object);
  const Ref from = find(event, event.target());
  if (!from) source_->reject(event, "the source of a copy is null");
  if (event.count == 0) return;
  if (directory_.get(to.id()).has_weak_slots == 0)
    return add({Step::Op::kCopy, 0, event.slot, event.index, event.count, to, from});
  if (event.count > source_->catalog().classes[weak_holders_.at(to.id())].references.size())
    source_->reject(event, "the copy is longer than its destination");
  for (std::uint32_t done = 0; done < event.count; ++done) {
    const std::uint32_t offset = event.slot > event.index ? event.count - 1 - done : done;
    if (!is_weak(event.object, event.slot + offset))
      add({Step::Op::kCopy, 0, event.slot + offset, event.index + offset, 1, to, from});
  }
}

void Translator::cut(Step::Op op) {
  add({.op = op, .index = static_cast<std::uint32_t>(stretch_->moments.size())});
  stretch_->moments.push_back(now_);
}

void Translator::finish() {
  cut(Step::Op::kFinish);
  cut(Step::Op::kStop);
  stretch_->is_last = true;
}

}  // namespace heapwright::dist
