#include "heapwright/sim/liveness/sliding_space.hpp"

namespace heapwright::sim {

Address SlidingSpace::allocate(Object& object) {
  if (object.size() > heap_.size() - top_) return kNoRoom;
  objects_.push_back(&object);
  return std::exchange(top_, top_ + object.size());
}

void SlidingSpace::compact() {
  young_start_ = 0;
  old_count_ = 0;
  compact_from_young_start();
}

void SlidingSpace::compact_young(const RememberedSet& remembered) {
  remembered.for_each([&](Object& holder, std::uint32_t slot) { cut(holder, slot); });
  compact_from_young_start();
}

void SlidingSpace::cut(Object& holder, std::size_t slot) const {
  const Object* target = holder.slots()[slot];
  if (target != nullptr && target->address() >= young_start_ && !target->marked()) Heap::clear(holder, slot);
}

void SlidingSpace::compact_from_young_start() {
  const std::span<Object* const> young = std::span(objects_).subspan(old_count_);
  for (Object* object : young) {
    if (!object->marked()) continue;
    heap_.scan(*object, [](Object& /*target*/) {});  // Its references would have to be updated.
    for (std::size_t slot = 0; slot < object->slots().size(); ++slot) cut(*object, slot);
  }
  for (Object* object : young) {
    heap_.count_swept(*object);
    if (object->unmark()) {
      heap_.move(*object, young_start_);
      young_start_ += object->size();
      objects_[old_count_++] = object;
    } else {
      heap_.clear_roots(*object);
      heap_.free(*object);
    }
  }
  objects_.resize(old_count_);
  top_ = young_start_;
}

}  // namespace heapwright::sim
