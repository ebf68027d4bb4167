#pragma once

#include <array>
#include <vector>

#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/allocators/hole_tree.hpp"

namespace heapwright::sim {

/// Allocates exact sizes from holes that it keeps in address order, and merges when they meet. Its three
/// kinds differ in where a search starts:
///
/// - first fit, at the lowest address;
/// - next fit, at the last allocation, wrapping round once;
/// - bump, there too, but it goes back to the lowest address only after a free or a sweep.
///
/// A hole that is used up stays in the tree, with no size, until the object at its end is freed. So between
/// frees holes only shrink, and pointers to them stay valid.
class SequentialFit final : public Allocator {
 public:
  SequentialFit(AllocatorKind kind, Address start, Bytes size);

  Address allocate(Bytes size) override {
    Hint& hint = hints_[size < hinted_sizes_ ? size : 0];
    if (hint.epoch != epoch_ || hint.holes.front().size < size) return search(size, hint);
    return take(hint.holes.front(), size);
  }

  void free(Address address, Bytes size) override {
    if (!freed_.empty() && freed_.back().end == address) {
      freed_.back() = {address + size, freed_.back().size + size};
    } else {
      freed_.push_back({address + size, size});
    }
    free_bytes_ += size;
    ++epoch_;
  }

  void reset() override;
  FreeSpace free_space() override;
  void rewind() override;

 private:
  using Hole = HoleTree::Hole;

  /// Where a search would find its first candidate. It holds until the epoch changes.
  struct Hint {
    std::span<Hole> holes;
    std::uint64_t epoch = 0;
  };

  Address take(Hole& hole, Bytes size) {
    const Address address = hole.start();
    hole.size -= size;
    free_bytes_ -= size;
    rover_ = address;
    return address;
  }

  Address search(Bytes size, Hint& hint);
  std::span<Hole> find_from_rover(Bytes size);
  void merge_freed();
  void merge(Hole hole);

  AllocatorKind kind_;
  Hole range_;
  HoleTree holes_;
  std::vector<Hole> freed_;      // Not yet in the tree: a sweep's worth are quicker to merge in order.
  std::array<Hint, 512> hints_;  // For first fit, by size. The other kinds use only the first.
  Bytes hinted_sizes_;
  std::uint64_t epoch_ = 0;
  Address rover_ = 0;
  Bytes free_bytes_ = 0;
};

}  // namespace heapwright::sim
