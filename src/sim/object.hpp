#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "heapwright/trace/event.hpp"

namespace heapwright::sim {

/// A place in the simulated heap, which starts at 0.
using Address = std::uint64_t;
/// What an allocation gives when it does not fit.
inline constexpr Address kNoRoom = ~Address{0};

/// The room that a new object takes. One of no bytes takes one, so that each has an address of its own.
inline Bytes simulated_size(const trace::Event& allocation) { return std::max<Bytes>(allocation.size(), 1); }

/// The simulator's record of an object, from its allocation until a collector frees it. The record stays put
/// when the object moves, so no pointer to it ever needs updating.
class Object {
 public:
  [[nodiscard]] ObjectId id() const { return id_; }
  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] Bytes size() const { return Bytes{size_high_} << 32 | size_low_; }
  [[nodiscard]] SiteId site() const { return site_; }
  /// Whether a thread or a static field holds it.
  [[nodiscard]] bool rooted() const { return root_ != 0; }
  /// What it keeps alive, by slot. Weak and phantom slots show as null.
  [[nodiscard]] std::span<Object* const> slots() const {
    return {reinterpret_cast<Object* const*>(this + 1), slot_count_};
  }

  /// `Heap::mark` sets it.
  [[nodiscard]] bool marked() const { return marked_; }
  /// Gives whether it was marked.
  bool unmark() { return std::exchange(marked_, false); }
  /// Marks a new object at no cost, so that marking already under way keeps it.
  void premark() { marked_ = true; }

  /// The collector's own word, for an age, a count or an owner. It starts at zero.
  std::uint32_t tag = 0;

 private:
  friend class Engine;
  friend class Heap;
  friend class ObjectStore;
  friend class RootSet;

  // The slots follow the record.
  Object** writable_slots() { return reinterpret_cast<Object**>(this + 1); }

  std::uint32_t root_ = 0;  // Its place in the root set.
  ObjectId id_{};           // Null once freed.
  Address address_ = 0;
  SiteId site_{};
  std::uint32_t slot_count_ = 0;
  // Not a bit-field, whose wide loads would stall on the narrow stores beside them.
  std::uint32_t size_low_ = 0;
  std::uint16_t size_high_ = 0;
  bool has_weak_slots_ = false;
  bool marked_ = false;
};

/// A pointer that may outlive its object, for lists that are not worth searching at each death.
class Handle {
 public:
  explicit Handle(Object& object) : record_(&object), id_(object.id()) {}

  /// Null once the object is freed. Records are reused but never given back, so this is always safe.
  [[nodiscard]] Object* get() const { return record_->id() == id_ ? record_ : nullptr; }
  [[nodiscard]] ObjectId id() const { return id_; }

 private:
  Object* record_;
  ObjectId id_;
};

}  // namespace heapwright::sim
