#pragma once

#include <bit>

#include "heapwright/runtime/world.hpp"

namespace heapwright::runtime {

/// A bit for each word of a heap, set for all the words of each marked object. So the free memory, and where
/// compaction takes an object, follow from the bits alone.
class Marks {
 public:
  explicit Marks(Range heap) : base_(heap.begin), memory_(blocks_in(heap) * sizeof(Block)) {}

  /// Clears the bits of `used`, which starts the heap, and marks all that the roots reach. Gives its bytes.
  std::size_t mark(World& world, Range used);

  void set(Range range) {
    std::size_t first = (range.begin - base_) / kWord;
    std::size_t count = range.size() / kWord;
    for (; first % kBits + count > kBits; first += kBits - first % kBits) {
      blocks()[first / kBits] |= ~Block{0} << first % kBits;
      count -= kBits - first % kBits;
    }
    blocks()[first / kBits] |= ~Block{0} >> (kBits - count) << first % kBits;
  }

  /// The first address of the range whose word is marked, or its end.
  [[nodiscard]] Address next_marked(Range range) const { return next(range, 0); }
  [[nodiscard]] Address next_free(Range range) const { return next(range, ~Block{0}); }

  /// Calls `visit` with each longest `Range` of marked words, in order.
  template <typename Visit>
  void for_each_run(Range range, Visit&& visit) const {
    while ((range.begin = next_marked(range)) != range.end) {
      const Range run{range.begin, next_free(range)};
      visit(run);
      range.begin = run.end;
    }
  }

  /// The bits lie in blocks, each for so many bytes of the heap.
  static constexpr std::size_t kBlockBytes = 512;
  static std::size_t blocks_in(Range range) { return (range.size() + kBlockBytes - 1) / kBlockBytes; }
  [[nodiscard]] std::size_t block_of(Address address) const { return (address - base_) / kBlockBytes; }
  [[nodiscard]] std::size_t bytes_in(std::size_t block) const {
    return kWord * std::popcount(blocks()[block]);
  }
  /// The marked bytes of its block that lie below `address`.
  [[nodiscard]] std::size_t bytes_before(Address address) const {
    return kWord * std::popcount(blocks()[block_of(address)] & ((Block{1} << bit_of(address)) - 1));
  }

 private:
  using Block = std::uint64_t;
  static constexpr std::size_t kBits = kBlockBytes / kWord;

  [[nodiscard]] Block* blocks() const { return memory_.as<Block>(); }
  [[nodiscard]] std::size_t bit_of(Address address) const { return (address - base_) / kWord % kBits; }

  [[nodiscard]] Address next(Range range, Block skipped) const {
    for (Address at = range.begin; at < range.end; at += kBlockBytes - bit_of(at) * kWord) {
      const Block found = (blocks()[block_of(at)] ^ skipped) >> bit_of(at);
      if (found != 0) return std::min(at + std::countr_zero(found) * kWord, range.end);
    }
    return range.end;
  }

  Address base_;
  Mapping memory_;
  std::vector<Ref> pending_;  // Marked, and not yet scanned.
};

}  // namespace heapwright::runtime
