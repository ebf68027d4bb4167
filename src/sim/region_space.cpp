#include "heapwright/sim/region_space.hpp"

#include <bit>

#include "heapwright/base/error.hpp"

namespace heapwright::sim {

RegionSpace::RegionSpace(Heap& heap, Bytes region_size)
    : heap_(heap),
      region_size_(region_size),
      shift_(std::countr_zero(region_size)),
      capacity_(heap.size() / region_size * region_size),
      free_bytes_(capacity_),
      pool_(make_allocator(AllocatorKind::kFirstFit, 0, capacity_)) {
  constexpr std::uint64_t kMaxRegions = 1 << 20;
  if (capacity_ / region_size > kMaxRegions) {
    fail("--region-size is too small: the heap would have more than {} regions", format_count(kMaxRegions));
  }
  by_index_.resize(capacity_ / region_size);
}

std::vector<Region*> RegionSpace::regions() const {
  std::vector<Region*> in_use;
  for (const auto& region : by_index_) {
    if (region && region->size != 0) in_use.push_back(region.get());
  }
  return in_use;
}

Region* RegionSpace::open(Bytes size, Region*& current, bool young) {
  const Bytes rounded = round_up(size, region_size_);
  const Address start = pool_->allocate(rounded);
  if (start == kNoRoom) return nullptr;
  free_bytes_ -= rounded;
  std::unique_ptr<Region>& region = by_index_[start >> shift_];
  if (!region) region = std::make_unique<Region>();
  region->start = region->top = start;
  region->size = rounded;
  region->young = region->tracked = young;
  if (!is_humongous(size)) current = region.get();
  return region.get();
}

void RegionSpace::release(Region& region) {
  pool_->free(region.start, region.size);
  free_bytes_ += region.size;
  region = {};
}

Region* RegionSpace::compact() {
  std::vector<Object*> objects;
  for (Region* region : regions()) {
    objects.insert(objects.end(), region->objects.begin(), region->objects.end());
    release(*region);
  }
  // Regions are taken lowest first, so nothing lands on an object that has yet to move.
  Region* current = nullptr;
  retain(objects, [&](Object& object) {
    heap_.scan(object, [](Object& /*target*/) {});  // Its references would have to be updated.
    heap_.move(object, place(object, current, false));
    return true;
  });
  return current;
}

}  // namespace heapwright::sim
