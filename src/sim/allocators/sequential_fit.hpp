#pragma once

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/allocators/hole_tree.hpp"

namespace heapwright::sim {

/// Allocates exact sizes from holes that it keeps in address order, and merges when they meet. Its three
/// kinds differ in where a search starts:
///
/// - first fit, at the lowest address;
/// - next fit, where the last allocation ended, wrapping round once;
/// - bump, there too, but it goes back to the lowest address only when something is freed.
class SequentialFit final : public Allocator {
 public:
  SequentialFit(AllocatorKind kind, Address start, Bytes size);

  Address allocate(Bytes size) override {
    if (current_ == nullptr || current_->size <= size) return search(size);
    const Address address = current_->start();
    current_->size -= size;
    free_bytes_ -= size;
    rover_ = address + size;
    return address;
  }

  void free(Address address, Bytes size) override {
    if (address != freed_.end) merge_freed();
    freed_ = {address + size, freed_.size + size};
    free_bytes_ += size;
    current_ = nullptr;
  }

  void reset() override;
  FreeSpace free_space() override;

 private:
  using Hole = HoleTree::Hole;

  Address search(Bytes size);
  Address take(Hole& hole, Address address, Bytes size);
  void merge_freed();

  AllocatorKind kind_;
  Hole range_;
  HoleTree holes_;
  Hole freed_;               // A sweep frees runs of neighbours, and each run enters the tree as one.
  Hole* current_ = nullptr;  // If not null, the hole that starts at `rover_`.
  Address rover_ = 0;
  Bytes free_bytes_ = 0;
};

}  // namespace heapwright::sim
