#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/prefetch.hpp"

namespace heapwright::sim {

/// Calls `keep` with each object of a list in turn, and drops those that it refuses.
template <typename Keep>
void retain(std::vector<Object*>& objects, Keep&& keep) {
  const std::span<Object*> all = objects;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    prefetch_ahead(all, i);
    Object* object = all[i];
    if (keep(*object)) all[kept++] = object;
  }
  objects.resize(kept);
}

/// Frees an object, and gives its memory back to the allocator.
inline void reclaim(Heap& heap, Allocator& allocator, Object& object) {
  allocator.free(object.address(), object.size());
  heap.free(object);
}

/// Sweeps one object: unmarks it if it is marked, and reclaims it if not. True if it survives.
inline bool sweep_object(Heap& heap, Allocator& allocator, Object& object) {
  heap.count_swept(object);
  const bool survives = object.unmark();
  if (!survives) reclaim(heap, allocator, object);
  return survives;
}

/// A range of addresses, with its allocator and the objects that lie in it.
class Space {
 public:
  Space(Heap& heap, AllocatorKind allocator, Address start, Bytes size);

  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] bool contains(const Object& object) const { return object.address() - start_ < size_; }
  [[nodiscard]] bool empty() const { return objects_.empty(); }
  FreeSpace free_space() { return allocator_->free_space(); }
  std::span<Object* const> objects_by_address();

  /// Finds an address for a new object, or gives `kNoRoom`.
  Address allocate(Object& object) {
    const Address address = allocator_->allocate(object.size());
    if (address != kNoRoom) objects_.push_back(&object);
    return address;
  }
  /// Moves an object here from another space, if it fits.
  bool take(Object& object) {
    const Address address = allocate(object);
    if (address != kNoRoom) heap_.move(object, address);
    return address != kNoRoom;
  }

  /// Frees the unmarked objects, and unmarks the rest.
  void sweep();
  /// Sweeps, then slides. Given a `threshold`, it
  /// slides only if fragmentation is above that, or if no hole has the `needed` bytes. True if it slid.
  bool sweep_and_compact(std::optional<double> threshold = {}, Bytes needed = 0);
  /// After other spaces have taken the marked objects: unmarks those, and frees the rest at no cost. If a
  /// marked object is still here, it stays, and so does the memory around it.
  void finish_evacuation();
  /// Moves to `older` each object that it has room for. Their memory here is reused after `slide`.
  void promote_into(Space& older);
  /// Slides every object to the start, in the order in which they lie.
  void slide();

 private:
  Heap& heap_;
  Address start_;
  Bytes size_;
  std::unique_ptr<Allocator> allocator_;
  std::vector<Object*> objects_;
  std::size_t sorted_ = 0;  // So many of `objects_` are known to be in address order.
};

}  // namespace heapwright::sim
