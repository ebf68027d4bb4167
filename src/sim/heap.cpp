#include "heapwright/sim/heap.hpp"

#include <algorithm>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/layout.hpp"
#include "heapwright/sim/object_store.hpp"

namespace heapwright::sim {

Heap::Heap(const trace::Source& source, ObjectStore& store, Bytes size, std::span<Listener* const> listeners)
    : source_(source), store_(store), size_(size) {
  for (Listener* listener : listeners) {
    if (listener->interests().objects) object_listeners_.push_back(listener);
    if (listener->interests().touches) touch_listeners_.push_back(listener);
  }
}

std::vector<Object*> Heap::objects() const { return store_.all(); }

Object* Heap::find(ObjectId id) const { return store_.find(id); }

void Heap::move(Object& object, Address to) {
  if (to == object.address_) return;
  const Address from = std::exchange(object.address_, to);
  ++work_.objects_copied;
  work_.bytes_copied += object.size();
  if (touched()) {
    touch({from, object.size(), Actor::kCollector, false});
    touch({to, object.size(), Actor::kCollector, true});
  }
  for (Listener* listener : object_listeners_) listener->on_move(object, from);
}

void Heap::free(Object& object) {
  for (Listener* listener : object_listeners_) listener->on_free(object);
  // Verification finds these too, but without it they would corrupt the simulator itself.
  if (object.id_ == ObjectId::kNull) fail("the collector freed an object twice");
  if (object.rooted()) fail("the collector freed object {}, which is a root", raw(object.id_));
  ++work_.objects_freed;
  work_.bytes_freed += object.size();
  store_.remove(object);
}

void Heap::pause(const std::function<void()>& work) {
  const Work before = work_;
  deferred_ = {};
  work();
  pauses_.push_back(work_ - before - deferred_);
}

void Heap::concurrently(const std::function<void()>& work) {
  const Work before = work_;
  work();
  deferred_ = deferred_ + (work_ - before);
}

void Heap::touch(const Touch& touch) {
  for (Listener* listener : touch_listeners_) listener->on_touch(touch);
}

void Heap::touch(const Object& object, Bytes offset, Bytes size, Actor actor, bool write) {
  size = std::clamp<Bytes>(size, 1, object.size());
  touch({object.address_ + std::min(offset, object.size() - size), size, actor, write});
}

void Heap::touch_slots(const Object& object, std::size_t first, std::size_t count, Actor actor, bool write) {
  const trace::Class& type = catalog().class_of(object.site_);
  const trace::Layout layout = known_layout(header());
  const std::size_t end = first + count;
  for (; first < std::min(end, type.references.size()) && type.references[first].offset != 0; ++first) {
    touch(object, type.references[first].offset, layout.reference_size, actor, write);
  }
  if (first == end) return;
  const bool array = type.kind == trace::ClassKind::kReferenceArray && type.base_size != 0;
  const Bytes start = array ? type.base_size : layout.header_size;
  touch(object, start + first * layout.reference_size, (end - first) * layout.reference_size, actor, write);
}

}  // namespace heapwright::sim
