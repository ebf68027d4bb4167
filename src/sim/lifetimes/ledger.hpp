#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/base/huge_pages.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

/// What a full trace of the heap would find at this moment, known from a trace's deaths without any graph.
/// Memory follows the live objects.
class Ledger {
 public:
  struct Entry {
    ObjectId id{};
    Bytes size = 0;  ///< Zero once it is dead.
    std::uint32_t slots = 0;
    std::uint32_t roots = 0;  ///< Until the dead are next dropped. After that, `old_roots_` has them.
  };

  /// Objects come in the order of their ids.
  void add(const Entry& object) {
    if (entries_.size() == limit_) drop_dead();
    note_on_page(object, entries_.size());
    entries_.push_back(object);
    live_ += {1, object.size};
    live_slots_ += object.slots;
    allocated_ += {1, object.size};
  }
  /// False if it is not alive.
  bool bury(ObjectId id);

  void add_root(ObjectId id) {
    if (raw(id) < first_unbroken_) {
      ++old_roots_[raw(id)];
    } else if (entries_[young_position(id)].roots++ == 0) {
      ++young_rooted_;
    }
  }
  /// False if it is not a root.
  bool drop_root(ObjectId id);

  [[nodiscard]] const heap::Volume& allocated() const { return allocated_; }
  [[nodiscard]] const heap::Volume& live() const { return live_; }
  [[nodiscard]] std::uint64_t live_slots() const { return live_slots_; }
  /// Each counts once, however many roots hold it.
  [[nodiscard]] std::uint64_t rooted_objects() const { return young_rooted_ + old_roots_.size(); }
  [[nodiscard]] heap::Volume live_older_than(ObjectId id) const;
  /// Every live object and some dead ones, by id.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  static constexpr std::size_t kPageSize = 64;
  static constexpr std::size_t kLeastRoom = 1024;

  void note_on_page(const Entry& object, std::size_t index) {
    if (index % kPageSize == 0) {
      first_ids_.push_back(object.id);
      pages_.emplace_back();
    }
    pages_.back() += {1, object.size};
  }
  void drop_dead();
  [[nodiscard]] std::size_t young_position(ObjectId id) const {
    return entries_.size() - 1 - (allocated_.objects - raw(id));
  }
  /// The index of the first entry whose id is at least `id`, which has been allocated.
  [[nodiscard]] std::size_t position(ObjectId id) const;

  HugeVector<Entry> entries_;
  std::size_t limit_ = kLeastRoom;
  std::uint64_t first_unbroken_ = 1;  // Objects from this one on are young: each has an entry.
  // For each `kPageSize` entries.
  std::vector<ObjectId> first_ids_;
  std::vector<heap::Volume> pages_;

  heap::Volume allocated_;
  heap::Volume live_;
  std::uint64_t live_slots_ = 0;
  std::uint64_t young_rooted_ = 0;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> old_roots_;
};

}  // namespace heapwright::sim
