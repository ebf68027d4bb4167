#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "heapwright/sim/remembered_set.hpp"
#include "heapwright/sim/space.hpp"

namespace heapwright::sim {

/// One region or, for a humongous object, a series of them.
struct Region {
  Address start = 0;
  Bytes size = 0;  ///< Zero while it is free.
  Address top = 0;
  Bytes object_bytes = 0;        ///< Of `objects`.
  std::vector<Object*> objects;  ///< In address order.

  bool young = false;
  bool tracked = false;    ///< `incoming` has every slot of another, old region that points here.
  bool condemned = false;  ///< It is being evacuated.
  RememberedSet incoming;
};

/// A heap of equal regions, each filled by a bump pointer. An object of more than half a region is humongous,
/// and has whole regions to itself.
class RegionSpace {
 public:
  RegionSpace(Heap& heap, Bytes region_size);

  [[nodiscard]] Bytes region_size() const { return region_size_; }
  [[nodiscard]] Bytes capacity() const { return capacity_; }
  [[nodiscard]] Bytes free_bytes() const { return free_bytes_; }
  FreeSpace free_space() { return pool_->free_space(); }
  [[nodiscard]] bool is_humongous(Bytes size) const { return size > region_size_ / 2; }

  Region& region_of(const Object& object) { return *by_index_[object.address() >> shift_]; }
  /// Those in use, by address.
  [[nodiscard]] std::vector<Region*> regions() const;

  /// Whether `place` could do without a new region.
  [[nodiscard]] bool fits(const Region* current, Bytes size) const {
    return current != nullptr && size <= current->start + region_size_ - current->top && !is_humongous(size);
  }
  /// Lists an object in `current`, or else in a new region, which becomes `current` unless it is humongous.
  /// Gives its address, or `kNoRoom`.
  Address place(Object& object, Region*& current, bool young) {
    Region* region = fits(current, object.size()) ? current : open(object.size(), current, young);
    if (region == nullptr) return kNoRoom;
    region->objects.push_back(&object);
    region->object_bytes += object.size();
    return (region->top += object.size()) - object.size();
  }

  /// Frees the objects that `survives` refuses, and the region if none is left. Those that have moved away
  /// are dropped from it.
  template <typename Survives>
  void sweep(Region& region, Survives&& survives) {
    region.object_bytes = 0;
    retain(region.objects, [&](Object& object) {
      if (object.address() - region.start >= region.size) return false;
      if (!survives(object)) {
        heap_.free(object);
        return false;
      }
      region.object_bytes += object.size();
      return true;
    });
    if (region.objects.empty()) release(region);
  }

  /// Slides every object towards address 0, into old regions. Gives the last that has room, or null.
  Region* compact();

 private:
  Region* open(Bytes size, Region*& current, bool young);
  void release(Region& region);

  Heap& heap_;
  Bytes region_size_;
  int shift_;
  Bytes capacity_;
  Bytes free_bytes_;
  std::unique_ptr<Allocator> pool_;
  std::vector<std::unique_ptr<Region>> by_index_;  // Made when first used, and never moved.
};

}  // namespace heapwright::sim
