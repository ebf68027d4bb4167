#include "heapwright/sim/space.hpp"

#include <algorithm>

namespace heapwright::sim {

Space::Space(Heap& heap, AllocatorKind allocator, Address start, Bytes size)
    : heap_(heap), start_(start), size_(size), allocator_(make_allocator(allocator, start, size)) {}

std::span<Object* const> Space::objects_by_address() {
  const auto lower = [](const Object* a, const Object* b) { return a->address() < b->address(); };
  const auto added = objects_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  if (!std::is_sorted(sorted_ == 0 ? added : added - 1, objects_.end(), lower)) {
    std::sort(added, objects_.end(), lower);
    std::inplace_merge(objects_.begin(), added, objects_.end(), lower);
  }
  sorted_ = objects_.size();
  return objects_;
}

void Space::sweep() {
  retain(objects_, [&](Object& object) { return sweep_object(heap_, *allocator_, object); });
  allocator_->rewind();
  sorted_ = 0;
}

bool Space::sweep_and_compact(std::optional<double> threshold, Bytes needed) {
  if (threshold) {
    sweep();
    const FreeSpace free = free_space();
    if (free.fragmentation() <= *threshold && free.largest >= needed) return false;
  } else {
    // The same as a sweep, but the allocator is spared holes that are about to close.
    retain(objects_, [&](Object& object) {
      heap_.count_swept(object);
      const bool survives = object.unmark();
      if (!survives) heap_.free(object);
      return survives;
    });
    sorted_ = 0;
  }
  slide();
  return true;
}

void Space::slide() {
  objects_by_address();
  allocator_->reset();
  retain(objects_, [&](Object& object) {
    heap_.scan(object, [](Object& /*target*/) {});  // Its references would have to be updated.
    heap_.move(object, allocator_->allocate(object.size()));
    return true;
  });
  sorted_ = 0;
}

void Space::finish_evacuation() {
  retain(objects_, [&](Object& object) {
    if (object.unmark()) return contains(object);
    heap_.free(object);
    return false;
  });
  sorted_ = 0;
  if (objects_.empty()) allocator_->reset();
}

void Space::promote_into(Space& older) {
  retain(objects_, [&](Object& object) {
    if (!older.take(object)) return true;
    heap_.count_promoted(object);
    return false;
  });
  sorted_ = 0;
}

}  // namespace heapwright::sim
