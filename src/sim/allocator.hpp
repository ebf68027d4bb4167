#pragma once

#include <memory>

#include "heapwright/sim/object.hpp"
#include "heapwright/sim/options.hpp"

namespace heapwright::sim {

constexpr Bytes round_up(Bytes size, Bytes unit) { return (size + unit - 1) / unit * unit; }

struct FreeSpace {
  Bytes total = 0;
  Bytes largest = 0;  ///< The largest object that would fit.

  /// The share of free memory outside the largest hole.
  [[nodiscard]] double fragmentation() const {
    return total == 0 ? 0 : static_cast<double>(total - largest) / static_cast<double>(total);
  }
};

/// Hands out the addresses of one range. Each call takes time logarithmic in the number of holes, at worst.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  /// `size` is at least 1. Gives `kNoRoom` if it does not fit.
  virtual Address allocate(Bytes size) = 0;
  virtual void free(Address address, Bytes size) = 0;
  /// Frees everything. Allocating the old objects again, by rising address, then overwrites none that waits.
  virtual void reset() = 0;
  virtual FreeSpace free_space() = 0;
  /// After a sweep, even one that freed nothing: holes that were passed over may be used again.
  virtual void rewind() {}
};

/// An allocator for the `size` bytes from `start`.
std::unique_ptr<Allocator> make_allocator(AllocatorKind kind, Address start, Bytes size);

}  // namespace heapwright::sim
