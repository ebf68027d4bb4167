#pragma once

#include <vector>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/remembered_set.hpp"

namespace heapwright::sim {

/// A whole heap in the order of allocation, from which reachable objects may be freed.
class SlidingSpace {
 public:
  explicit SlidingSpace(Heap& heap) : heap_(heap) {}

  [[nodiscard]] const std::vector<Object*>& objects() const { return objects_; }
  [[nodiscard]] FreeSpace free_space() const { return {heap_.size() - top_, heap_.size() - top_}; }
  /// Objects from here on are newer than the last collection.
  [[nodiscard]] Address young_start() const { return young_start_; }

  Address allocate(Object& object);
  /// Cuts every link and root to an unmarked object, frees those, and slides the rest together.
  void compact();
  /// The same for young objects alone. `remembered` has all links to them from old ones.
  void compact_young(const RememberedSet& remembered);

 private:
  void cut(Object& holder, std::size_t slot) const;
  void compact_from_young_start();

  Heap& heap_;
  std::vector<Object*> objects_;
  Address top_ = 0;
  Address young_start_ = 0;
  std::size_t old_count_ = 0;
};

}  // namespace heapwright::sim
