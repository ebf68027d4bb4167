#pragma once

#include <array>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "heapwright/sim/object.hpp"

namespace heapwright::sim {

/// The records of the objects that are not yet freed, and an index of them by id. Memory follows their
/// number.
///
/// Most objects are freed young, so the newest are indexed by a ring, and only those that outlive it are
/// hashed.
class ObjectStore {
 public:
  /// A record with null slots, not yet indexed.
  Object& make(std::uint32_t slot_count) {
    const std::size_t size_class = class_of(slot_count);
    std::vector<Object*>& spare = spare_[size_class];
    if (spare.empty()) refill(size_class);
    auto* object = new (spare.back()) Object;
    spare.pop_back();
    if (spare.size() >= kLookAhead) __builtin_prefetch(spare[spare.size() - kLookAhead], 1);
    object->slot_count_ = slot_count;
    std::fill_n(object->writable_slots(), kSlotsInFirstLine, nullptr);
    if (size_class != 0) std::fill_n(object->writable_slots(), slot_count, nullptr);
    return *object;
  }

  /// Objects come in the order of their ids.
  void index(Object& object) {
    if (raw(object.id_) - ring_start_ > ring_mask_) make_room_in_ring();
    ring_[raw(object.id_) & ring_mask_] = &object;
    ++count_;
  }

  /// Null if it was freed, or if `id` is null.
  [[nodiscard, gnu::always_inline]] Object* find(ObjectId id) const {
    if (raw(id) >= ring_start_) return ring_[raw(id) & ring_mask_];
    return find_old(id);
  }

  /// For an object that will be wanted soon. Only the young are worth it.
  [[gnu::always_inline]] void prefetch(ObjectId near, ObjectId far) const {
    __builtin_prefetch(&ring_[raw(far) & ring_mask_]);
    __builtin_prefetch(ring_[raw(near) & ring_mask_]);
  }

  void remove(Object& object) {
    if (raw(object.id_) >= ring_start_) {
      ring_[raw(object.id_) & ring_mask_] = nullptr;
    } else {
      old_.erase(raw(object.id_));
    }
    --count_;
    object.id_ = ObjectId::kNull;
    spare_[class_of(object.slot_count_)].push_back(&object);
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// In an order that depends on the ids alone.
  [[nodiscard]] std::vector<Object*> all() const;

 private:
  static constexpr std::size_t kLine = 64;
  static constexpr std::size_t kSlotsInFirstLine = (kLine - sizeof(Object)) / sizeof(void*);
  static constexpr std::size_t kLookAhead = 16;
  static constexpr std::size_t kFirstRingSize = 1024;

  /// A record takes whole cache lines: any number up to 8, then four sizes to each doubling.
  static std::size_t class_of(std::uint32_t slot_count) {
    const std::size_t extra_lines = (sizeof(Object) + slot_count * sizeof(void*) - 1) / kLine;
    if (extra_lines < 8) return extra_lines;
    const auto shift = static_cast<std::size_t>(std::bit_width(extra_lines)) - 3;
    return 4 * shift + (extra_lines >> shift);
  }
  static std::size_t bytes_of(std::size_t size_class) {
    return kLine * (size_class < 8 ? size_class + 1 : (size_class % 4 + 5) << (size_class / 4 - 1));
  }

  [[nodiscard]] Object* find_old(ObjectId id) const;
  void refill(std::size_t size_class);
  std::byte* carve(std::size_t bytes);
  void make_room_in_ring();

  std::vector<std::unique_ptr<void, decltype(&std::free)>> chunks_;
  std::span<std::byte> uncarved_;
  std::array<std::vector<Object*>, 128> spare_;

  std::vector<Object*> ring_ = std::vector<Object*>(kFirstRingSize);
  std::uint64_t ring_mask_ = kFirstRingSize - 1;
  std::uint64_t ring_start_ = 0;  // The lowest id that the ring covers.
  boost::unordered_flat_map<std::uint64_t, Object*> old_;
  std::uint64_t count_ = 0;
};

}  // namespace heapwright::sim
