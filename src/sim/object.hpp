#pragma once

#include <cstdint>
#include <span>

#include "heapwright/trace/event.hpp"

namespace heapwright::sim {

/// A place in the simulated heap, which starts at 0.
using Address = std::uint64_t;

/// The simulator's record of an object, from its allocation until a collector frees it. The record stays put
/// when the object moves, so no pointer to it ever needs updating.
class Object {
 public:
  [[nodiscard]] ObjectId id() const { return id_; }
  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] SiteId site() const { return site_; }
  /// Whether a thread or a static field holds it.
  [[nodiscard]] bool rooted() const { return root_ != 0; }
  /// What it keeps alive, by slot. Weak and phantom slots show as null.
  [[nodiscard]] std::span<Object* const> slots() const {
    return {reinterpret_cast<Object* const*>(this + 1), slot_count_};
  }

  /// `Heap::mark` sets it.
  [[nodiscard]] bool marked() const { return marked_; }
  void unmark() { marked_ = false; }

  /// The collector's own word, for an age, a count or an owner. It starts at zero.
  std::uint32_t tag = 0;

 private:
  friend class Engine;
  friend class Heap;
  friend class ObjectStore;
  friend class RootSet;

  // The slots follow the record. If any is weak, as many ids follow them, to hold the weak targets.
  Object** strong_slots() { return reinterpret_cast<Object**>(this + 1); }
  ObjectId* weak_slots() { return reinterpret_cast<ObjectId*>(strong_slots() + slot_count_); }

  std::uint32_t root_ = 0;  // Its place in the root set.
  ObjectId id_{};           // Null once freed.
  Address address_ = 0;
  SiteId site_{};
  std::uint32_t slot_count_ = 0;
  Bytes size_ : 48 = 0;
  bool has_weak_slots_ : 8 = false;
  bool marked_ = false;
};

}  // namespace heapwright::sim
