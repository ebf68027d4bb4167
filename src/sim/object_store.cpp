#include "heapwright/sim/object_store.hpp"

#include <sys/mman.h>

#include <utility>

namespace heapwright::sim {

Object* ObjectStore::find_old(ObjectId id) const {
  const auto found = old_.find(raw(id));
  return found == old_.end() ? nullptr : found->second;
}

void ObjectStore::refill(std::size_t size_class) {
  constexpr std::size_t kBatchBytes = 16 * kKiB;
  const std::size_t bytes = bytes_of(size_class);
  const std::size_t count = std::max<std::size_t>(kBatchBytes / bytes, 1);
  std::byte* batch = carve(count * bytes);
  for (std::size_t i = count; i-- > 0;) spare_[size_class].push_back(new (batch + i * bytes) Object);
}

std::byte* ObjectStore::carve(std::size_t bytes) {
  if (bytes > uncarved_.size()) {
    // Tracing jumps all over these, so they are worth huge pages.
    constexpr std::size_t kHugePage = 2 * kMiB;
    const std::size_t size = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    void* chunk = chunks_.emplace_back(std::aligned_alloc(kHugePage, size), &std::free).get();
    if (chunk == nullptr) throw std::bad_alloc();
    madvise(chunk, size, MADV_HUGEPAGE);
    uncarved_ = {static_cast<std::byte*>(chunk), size};
  }
  return std::exchange(uncarved_, uncarved_.subspan(bytes)).data();
}

void ObjectStore::make_room_in_ring() {
  if (count_ < ring_.size() / 2) {
    // Many at once, so that their cache misses overlap.
    constexpr std::uint64_t kEvicted = 256;
    for (const std::uint64_t end = ring_start_ + kEvicted; ring_start_ < end; ++ring_start_) {
      if (Object* oldest = std::exchange(ring_[ring_start_ & ring_mask_], nullptr))
        old_.emplace(ring_start_, oldest);
    }
    return;
  }
  std::vector<Object*> larger(2 * ring_.size());
  for (std::uint64_t id = ring_start_; id < ring_start_ + ring_.size(); ++id) {
    larger[id & (larger.size() - 1)] = ring_[id & ring_mask_];
  }
  ring_ = std::move(larger);
  ring_mask_ = ring_.size() - 1;
}

std::vector<Object*> ObjectStore::all() const {
  std::vector<Object*> objects;
  objects.reserve(count_);
  for (const auto& [id, object] : old_) objects.push_back(object);
  for (Object* object : ring_) {
    if (object != nullptr) objects.push_back(object);
  }
  return objects;
}

}  // namespace heapwright::sim
