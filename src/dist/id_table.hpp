#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "heapwright/base/huge_pages.hpp"

namespace heapwright::dist {

/// A map from the ids that one node knows of. `Value{}` means absent.
///
/// They come in dense runs where its own threads allocate, and are scattered elsewhere, too thinly for an
/// `IdMap` on each of hundreds of nodes. Hashing them by blocks keeps neighbours in one cache line.
template <typename Value>
class IdTable {
 public:
  /// Null if it is absent. Valid until the next `operator[]`.
  Value* find(std::uint64_t id) {
    const auto block = blocks_.find(id / kBlockSize);
    if (block == blocks_.end()) return nullptr;
    Value& value = block->second[id % kBlockSize];
    return value == Value{} ? nullptr : &value;
  }
  Value& operator[](std::uint64_t id) { return blocks_[id / kBlockSize][id % kBlockSize]; }

  /// `id` must be present.
  void erase(std::uint64_t id) {
    const auto block = blocks_.find(id / kBlockSize);
    block->second[id % kBlockSize] = Value{};
    if (block->second == Block{}) blocks_.erase(block);
  }

  template <typename Predicate>
  void erase_if(const Predicate& is_unwanted) {
    for (auto& [key, block] : blocks_) {
      for (Value& value : block) {
        if (is_unwanted(value)) value = Value{};
      }
    }
    boost::unordered::erase_if(blocks_, [](const auto& block) { return block.second == Block{}; });
  }

 private:
  static constexpr std::size_t kBlockSize = 16;
  using Block = std::array<Value, kBlockSize>;

  boost::unordered_flat_map<std::uint64_t, Block, boost::hash<std::uint64_t>, std::equal_to<>,
                            HugePageAllocator<std::pair<const std::uint64_t, Block>>>
      blocks_;
};

}  // namespace heapwright::dist
