#pragma once

// The memory that collectors manage.

#include <algorithm>
#include <atomic>

#include "heapwright/runtime/heap.hpp"

namespace heapwright::runtime {

using detail::Address;

inline Ref object_at(Address address) { return reinterpret_cast<Ref>(address); }
inline Address address_of(const void* object) { return reinterpret_cast<Address>(object); }

struct Range {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
};

/// Zeroed pages, which cost nothing until they are touched. Throws `std::bad_alloc` if the system refuses.
class Mapping {
 public:
  explicit Mapping(std::size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] Range range() const { return range_; }

  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(range_.begin);
  }

 private:
  Range range_;
};

/// Makes a use of freed memory fail: under stress by overwriting it, and under AddressSanitizer at once.
class Poisoner {
 public:
  explicit Poisoner(const Options& options) : overwrites_(options.stress != 0) {}

  [[nodiscard]] bool is_on() const { return overwrites_ || kSanitized; }

  void poison(Range range) const {
    if (is_on()) spoil(range);
  }

  /// Before the range is used again.
  static Range cure(Range range) {
    if (kSanitized) allow(range);
    return range;
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr bool kSanitized = true;
#else
  static constexpr bool kSanitized = false;
#endif

  void spoil(Range range) const;
  static void allow(Range range);

  bool overwrites_;
};

/// Hands out a range from the bottom up, to any thread.
class BumpSpace {
 public:
  explicit BumpSpace(Range range) : range_(range), top_(range.begin) {}

  /// `wanted` bytes or all that are left, or nothing if that is under `least`.
  Range take(std::size_t least, std::size_t wanted) {
    Address top = top_.load(std::memory_order_relaxed);
    std::size_t size = 0;
    do {
      size = std::min(std::max(least, wanted), range_.end - top);
      if (size < least) return {};
    } while (!top_.compare_exchange_weak(top, top + size, std::memory_order_relaxed));
    return Poisoner::cure({top, top + size});
  }

  [[nodiscard]] Range used() const { return {range_.begin, top_.load(std::memory_order_relaxed)}; }

  /// With the world stopped.
  void reset(Range range, Address top) {
    range_ = range;
    top_.store(top, std::memory_order_relaxed);
  }

 private:
  Range range_;
  std::atomic<Address> top_;
};

/// What a thread takes at a time: enough to make that rare, and so little that a small heap is not wasted.
inline std::size_t buffer_size(const Options& options) {
  return std::clamp<std::size_t>(options.heap_bytes / 128, 256, 32 << 10) / kWord * kWord;
}

}  // namespace heapwright::runtime
