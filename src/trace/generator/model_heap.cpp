#include "heapwright/trace/generator/model_heap.hpp"

namespace heapwright::trace::generator {

ModelHeap::Ref ModelHeap::allocate(ObjectId id, std::uint32_t type, std::uint32_t size,
                                   std::uint32_t slot_count) {
  objects_.push_back({id, size, static_cast<std::uint32_t>(slots_.size()), slot_count, type});
  slots_.resize(slots_.size() + slot_count);
  return Ref{static_cast<std::uint32_t>(objects_.size() - 1)};
}

void ModelHeap::prune(std::span<Ref> roots, Bytes budget,
                      const std::function<void(std::size_t, ObjectId)>& cut_root,
                      const std::function<void(ObjectId, std::uint32_t)>& cut_slot) {
  objects_.swap(old_objects_);
  slots_.swap(old_slots_);
  objects_.assign(1, {});
  slots_.clear();

  // A copy's slots stay in the old space until it is scanned.
  const auto forward = [&](Ref ref) {
    Object& old = old_objects_[raw(ref)];
    if (old.forwarded == Ref::kNull && old.size <= budget) {
      budget -= old.size;
      objects_.push_back(old);
      old.forwarded = Ref{static_cast<std::uint32_t>(objects_.size() - 1)};
    }
    return old.forwarded;
  };
  for (std::size_t index = 0; index < roots.size(); ++index) {
    const Ref old = roots[index];
    if (old == Ref::kNull) continue;
    roots[index] = forward(old);
    if (roots[index] == Ref::kNull) cut_root(index, old_objects_[raw(old)].id);
  }
  for (std::size_t scan = 1; scan < objects_.size(); ++scan) {
    const Object object = objects_[scan];
    objects_[scan].first_slot = static_cast<std::uint32_t>(slots_.size());
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
      const Ref old = old_slots_[object.first_slot + slot];
      slots_.push_back(old == Ref::kNull ? old : forward(old));
      if (old != Ref::kNull && slots_.back() == Ref::kNull) cut_slot(object.id, slot);
    }
  }
}

}  // namespace heapwright::trace::generator
