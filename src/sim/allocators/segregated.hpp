#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "heapwright/base/id_map.hpp"
#include "heapwright/sim/allocator.hpp"
#include "heapwright/sim/allocators/sequential_fit.hpp"

namespace heapwright::sim {

/// Size classes, as in the Boehm collector: a block holds cells of one size, and an object of more than half
/// a block takes whole blocks. Blocks are 4 KB, or less in a small heap, and come from the range by first
/// fit.
class Segregated final : public Allocator {
 public:
  Segregated(Address start, Bytes size);

  Address allocate(Bytes size) override;
  void free(Address address, Bytes size) override;
  void reset() override;
  FreeSpace free_space() override;

 private:
  static constexpr Bytes kGranule = 8;
  static constexpr Bytes kMaxBlock = 4 * kKiB;

  struct Block {
    std::array<std::uint64_t, kMaxBlock / kGranule / 64> taken{};  // A bit for each cell.
    Bytes offset = 0;
    std::uint32_t used = 0;
    std::uint32_t place = 0;  // In its class's `open`, unless it is full.
  };
  struct SizeClass {
    std::uint32_t cell_size = 0;
    std::uint32_t cell_count = 0;
    std::vector<Block*> open;  // The blocks that have a free cell.
  };

  SizeClass& class_of(Bytes size) { return classes_[class_by_granules_[(size - 1) / kGranule]]; }
  Bytes take_blocks(Bytes size);
  void release(SizeClass& size_class, Block& block);
  void release_empty_blocks();

  Address start_;
  Bytes block_size_;
  int block_shift_;
  Bytes capacity_;
  Bytes free_bytes_;
  SequentialFit pool_;  // Of offsets from `start_`.
  IdMap<Block> blocks_;
  std::vector<SizeClass> classes_;
  std::vector<std::uint8_t> class_by_granules_;
};

}  // namespace heapwright::sim
