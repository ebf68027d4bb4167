#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <new>
#include <vector>

namespace heapwright {

/// For tables that are large and read at random, where misses in the TLB would take much of the time.
template <typename T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugePageAllocator() = default;
  template <typename Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    constexpr std::size_t kHugePage = 2 << 20;
    const std::size_t unit = count * sizeof(T) < kHugePage ? alignof(std::max_align_t) : kHugePage;
    const std::size_t size = (count * sizeof(T) + unit - 1) / unit * unit;
    void* memory = std::aligned_alloc(unit, size);
    if (memory == nullptr) throw std::bad_alloc();
    if (unit == kHugePage) madvise(memory, size, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }

  bool operator==(const HugePageAllocator&) const = default;
};

template <typename T>
using HugeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace heapwright
