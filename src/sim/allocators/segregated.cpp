#include "heapwright/sim/allocators/segregated.hpp"

#include <algorithm>
#include <bit>

namespace heapwright::sim {

Segregated::Segregated(Address start, Bytes size)
    : start_(start),
      block_size_(std::clamp<Bytes>(std::bit_floor(size / 256), 64, kMaxBlock)),
      block_shift_(std::countr_zero(block_size_)),
      capacity_(size / block_size_ * block_size_),
      free_bytes_(capacity_),
      pool_(AllocatorKind::kFirstFit, 0, capacity_) {
  for (Bytes wanted = kGranule; wanted <= block_size_ / 2; wanted += kGranule) {
    if (classes_.empty() || wanted > classes_.back().cell_size) {
      // Four classes to a doubling, each stretched as far as it can be without losing a cell.
      const Bytes count = block_size_ / round_up(wanted, std::max(kGranule, std::bit_floor(wanted) / 4));
      classes_.push_back({static_cast<std::uint32_t>(block_size_ / count / kGranule * kGranule),
                          static_cast<std::uint32_t>(count)});
    }
    class_by_granules_.push_back(static_cast<std::uint8_t>(classes_.size() - 1));
  }
}

Address Segregated::allocate(Bytes size) {
  if (size > block_size_ / 2) {
    size = round_up(size, block_size_);
    const Bytes offset = take_blocks(size);
    if (offset == kNoRoom) return kNoRoom;
    free_bytes_ -= size;
    return start_ + offset;
  }
  SizeClass& size_class = class_of(size);
  if (size_class.open.empty()) {
    const Bytes offset = take_blocks(block_size_);
    if (offset == kNoRoom) return kNoRoom;
    size_class.open.push_back(&blocks_.insert(offset >> block_shift_, {.offset = offset}));
  }
  Block& block = *size_class.open.back();
  std::size_t word = 0;
  while (~block.taken[word] == 0) ++word;
  const Bytes cell = 64 * word + static_cast<Bytes>(std::countr_one(block.taken[word]));
  block.taken[word] |= block.taken[word] + 1;
  if (++block.used == size_class.cell_count) size_class.open.pop_back();
  free_bytes_ -= size_class.cell_size;
  return start_ + block.offset + cell * size_class.cell_size;
}

void Segregated::free(Address address, Bytes size) {
  const Bytes offset = address - start_;
  if (size > block_size_ / 2) {
    pool_.free(offset, round_up(size, block_size_));
    free_bytes_ += round_up(size, block_size_);
    return;
  }
  SizeClass& size_class = class_of(size);
  Block& block = blocks_.at(offset >> block_shift_);
  const std::uint32_t cell = static_cast<std::uint32_t>(offset & (block_size_ - 1)) / size_class.cell_size;
  block.taken[cell / 64] &= ~(std::uint64_t{1} << cell % 64);
  free_bytes_ += size_class.cell_size;
  if (block.used-- == size_class.cell_count) {
    block.place = static_cast<std::uint32_t>(size_class.open.size());
    size_class.open.push_back(&block);
  }
  // A class keeps its first open block until another needs it, or a lone object would take and return it.
  if (block.used == 0 && block.place != 0) release(size_class, block);
}

void Segregated::reset() {
  pool_.reset();
  blocks_ = {};
  for (SizeClass& size_class : classes_) size_class.open.clear();
  free_bytes_ = capacity_;
}

FreeSpace Segregated::free_space() {
  release_empty_blocks();
  Bytes largest = pool_.free_space().largest;
  // A class with no cell free may lie below one that has, so only an unbroken series of classes counts.
  for (const SizeClass& size_class : classes_) {
    if (size_class.open.empty()) break;
    largest = std::max<Bytes>(largest, size_class.cell_size);
  }
  return {free_bytes_, largest};
}

Bytes Segregated::take_blocks(Bytes size) {
  const Bytes offset = pool_.allocate(size);
  if (offset != kNoRoom) return offset;
  release_empty_blocks();
  return pool_.allocate(size);
}

void Segregated::release(SizeClass& size_class, Block& block) {
  size_class.open.back()->place = block.place;
  size_class.open[block.place] = size_class.open.back();
  size_class.open.pop_back();
  pool_.free(block.offset, block_size_);
  blocks_.erase(block.offset >> block_shift_);
}

void Segregated::release_empty_blocks() {
  for (SizeClass& size_class : classes_) {
    if (!size_class.open.empty() && size_class.open[0]->used == 0) release(size_class, *size_class.open[0]);
  }
}

}  // namespace heapwright::sim
