#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "heapwright/sim/object.hpp"

namespace heapwright::sim {

/// Slots that may point into a part of the heap: a store buffer, which drops repeats whenever it has grown
/// fourfold.
class RememberedSet {
 public:
  void add(Object& holder, std::uint32_t slot) {
    if (entries_.size() == limit_) drop_repeats();
    entries_.push_back({Handle(holder), slot});
  }

  /// Calls `visit` with the holder and slot of each entry whose holder still exists.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const Entry& entry : entries_) {
      if (Object* holder = entry.holder.get()) visit(*holder, entry.slot);
    }
  }

 private:
  static constexpr std::size_t kFirstLimit = 1 << 14;

  struct Entry {
    Handle holder;
    std::uint32_t slot;
  };

  void drop_repeats();

  std::vector<Entry> entries_;
  std::size_t limit_ = kFirstLimit;
};

}  // namespace heapwright::sim
