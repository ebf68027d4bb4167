#include "heapwright/sim/allocator.hpp"

#include <gmock/gmock.h>

#include "heapwright/base/random.hpp"

namespace heapwright::sim {
namespace {

constexpr Address kStart = 1000;

/// The three sequential fits as their definitions read, on a flag for each byte.
struct ByteMap {
  AllocatorKind kind;
  std::string bytes;
  std::size_t rover = 0;

  Address allocate(Bytes size) {
    const std::string hole(size, '.');
    std::size_t found = bytes.find(hole, kind == AllocatorKind::kFirstFit ? 0 : rover);
    if (found == std::string::npos && kind == AllocatorKind::kNextFit) found = bytes.find(hole);
    if (found == std::string::npos) return kNoRoom;
    bytes.replace(rover = found, size, size, '#');
    return kStart + found;
  }
  void free(Address address, Bytes size) {
    bytes.replace(address - kStart, size, size, '.');
    if (kind == AllocatorKind::kBump) rover = 0;
  }
  [[nodiscard]] std::pair<Bytes, Bytes> total_and_largest() const {
    Bytes total = 0, largest = 0, run = 0;
    for (const char byte : bytes) {
      run = byte == '.' ? run + 1 : 0;
      total += byte == '.' ? 1 : 0;
      largest = std::max(largest, run);
    }
    return {total, largest};
  }
};

TEST(Allocator, SequentialFitsGiveTheAddressesOfAByteMap) {
  constexpr Bytes kSize = 30'000;  // Enough holes for a tree three deep.
  for (const auto kind : {AllocatorKind::kFirstFit, AllocatorKind::kNextFit, AllocatorKind::kBump}) {
    SCOPED_TRACE(kAllocatorNames[raw(kind)]);
    Random random(raw(kind));
    const auto allocator = make_allocator(kind, kStart, kSize);
    ByteMap model{kind, std::string(kSize, '.')};
    std::vector<std::pair<Address, Bytes>> held;
    for (int round = 0; round < 300; ++round) {
      // Mostly a few, which enter the tree one by one, and now and then a sweep's worth.
      const std::uint32_t most = round % 50 == 0 ? 5000 : 30;
      for (std::uint32_t left = round == 0 ? most : random.below(most); left > 0; --left) {
        const Bytes size = 1 + random.skewed_below(random.below(500) == 0 ? 900 : 12);
        const Address address = allocator->allocate(size);
        ASSERT_EQ(address, model.allocate(size)) << "round " << round;
        if (address != kNoRoom) held.emplace_back(address, size);
      }
      for (std::uint32_t left = random.below(most); left > 0 && !held.empty(); --left) {
        std::swap(held[random.below(held.size())], held.back());
        allocator->free(held.back().first, held.back().second);
        model.free(held.back().first, held.back().second);
        held.pop_back();
      }
      if (round % 10 != 0) continue;
      const FreeSpace free = allocator->free_space();
      ASSERT_EQ(std::pair(free.total, free.largest), model.total_and_largest());
    }
  }
}

TEST(Allocator, SegregatedKeepsSizesApartAndGivesBlocksBack) {
  const auto allocator = make_allocator(AllocatorKind::kSegregated, kStart, kMiB);
  EXPECT_EQ(allocator->allocate(20), kStart);
  EXPECT_EQ(allocator->allocate(8), kStart + 4096);
  EXPECT_EQ(allocator->allocate(24), kStart + 24);
  EXPECT_EQ(allocator->allocate(5000), kStart + 8192);
  EXPECT_EQ(allocator->free_space().total, kMiB - 24 - 8 - 24 - 8192);
  allocator->free(kStart, 20);
  EXPECT_EQ(allocator->allocate(17), kStart);

  allocator->free(kStart, 17);
  allocator->free(kStart + 24, 24);
  allocator->free(kStart + 4096, 8);
  allocator->free(kStart + 8192, 5000);
  EXPECT_EQ(allocator->allocate(kMiB), kStart);
  EXPECT_EQ(allocator->allocate(1), kNoRoom);
}

// A search that walked past the small holes would take some 10^11 steps.
TEST(Allocator, SearchesDoNotWalkAFragmentedHeap) {
  constexpr Bytes kHoles = 300'000;
  for (const auto kind : {AllocatorKind::kFirstFit, AllocatorKind::kNextFit, AllocatorKind::kSegregated,
                          AllocatorKind::kBump}) {
    const auto allocator = make_allocator(kind, 0, 16 * kHoles + 8 * kKiB);
    for (Bytes i = 0; i < 2 * kHoles; ++i) allocator->allocate(8);
    for (Bytes i = 0; i < kHoles; ++i) allocator->free(16 * i, 8);
    for (Bytes i = 0; i < kHoles; ++i) {
      const Address address = allocator->allocate(1000);
      ASSERT_GE(address, 16 * kHoles - 8);
      ASSERT_NE(address, kNoRoom);
      allocator->free(address, 1000);
    }
  }
}

}  // namespace
}  // namespace heapwright::sim
