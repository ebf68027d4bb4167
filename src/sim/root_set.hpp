#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/sim/object.hpp"

namespace heapwright::sim {

/// The objects that threads and static fields hold, each listed once.
class RootSet {
 public:
  struct Entry {
    Object* object = nullptr;
    std::int64_t count = 0;
  };

  [[gnu::always_inline]] void add(Object& object) {
    if (object.root_ != 0) {
      ++entries_[object.root_ - 1].count;
      return;
    }
    entries_.push_back({&object, 1});
    object.root_ = static_cast<std::uint32_t>(entries_.size());
  }

  /// The object must be rooted.
  void drop(Object& object) {
    Entry& entry = entries_[object.root_ - 1];
    if (--entry.count > 0) return;
    // Member by member: one wide load would stall on the narrow stores that have just made the last entry.
    entry.object = entries_.back().object;
    entry.object->root_ = object.root_;
    entry.count = entries_.back().count;
    object.root_ = 0;
    entries_.pop_back();
  }

  void drop_all(Object& object) {
    if (object.root_ == 0) return;
    entries_[object.root_ - 1].count = 1;
    drop(object);
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace heapwright::sim
