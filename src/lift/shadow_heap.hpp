#pragma once

#include <array>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "heapwright/base/huge_pages.hpp"
#include "heapwright/base/id_map.hpp"
#include "heapwright/lift/threads.hpp"

namespace heapwright::lift {

/// The strong edges of the live heap, which can be followed both ways.
class ShadowHeap {
 public:
  /// Zero is none.
  using EdgeId = std::uint32_t;
  /// In `Edge::holder`, this marks the number of a static field or a root.
  static constexpr Id kCell = Id{1} << 31;

  struct Edge {
    Id target = 0;
    Id holder = 0;
    EdgeId next = 0;  ///< With the same target.
    EdgeId previous = 0;

    [[nodiscard]] bool is_cell() const { return holder >= kCell; }
  };

  struct Object {
    Id id = 0;
    TypeId type = 0;
    EdgeId edges = 0;
    std::uint32_t slot_count = 0;
    EdgeId referrers = 0;  ///< The newest first.
    EdgeId way_in = 0;     ///< The referrer by which the program last came to it, if that still is one.

    // The rest is for `Navigator`.
    std::uint32_t place = 0;
    std::uint32_t maker = 0;
    std::uint32_t roots = 0;  ///< How many the trace gives it on stacks.
    ThreadId rooted_by{};
    Threads::Epoch last_held;
    std::uint32_t last_tick = 0;
    Id reached_after = 0;  ///< The newest object when the replay was last sure to reach it.
    std::uint32_t visit = 0;
    Ownership ownership;
    bool is_pending = false;
    bool was_loaded = false;  ///< By the program, since the replay had it in hand.
    bool was_used = false;
  };

  Object& add(Id id, TypeId type, std::uint32_t slot_count) {
    const EdgeId first = take_edges(slot_count);
    for (std::uint32_t slot = 0; slot < slot_count; ++slot) edges_[first + slot] = {.holder = id};
    return objects_.insert(id, {id, type, first, slot_count});
  }

  EdgeId add_cell(std::uint32_t number) {
    const EdgeId edge = take_edges(1);
    edges_[edge] = {.holder = kCell + number};
    return edge;
  }

  /// Unlinks what the object holds. Once all the dead are cleared, each can be removed.
  void clear(const Object& object) {
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) link(object.edges + slot, 0);
  }

  void remove(const Object& object) {
    if (object.slot_count > 0) {
      edges_[object.edges].next = std::exchange(spare_list(capacity_for(object.slot_count)), object.edges);
    }
    objects_.erase(object.id);
  }

  void link(EdgeId id, Id target) {
    Edge& edge = edges_[id];
    if (edge.target == target) return;
    if (edge.target != 0) {
      Object& old = at(edge.target);
      (edge.previous == 0 ? old.referrers : edges_[edge.previous].next) = edge.next;
      edges_[edge.next].previous = edge.previous;
      if (old.way_in == id) old.way_in = 0;
    }
    edge = {target, edge.holder};
    if (target == 0) return;
    Object& object = at(target);
    edge.next = std::exchange(object.referrers, id);
    edges_[edge.next].previous = id;
    if (edge.next == 0) object.way_in = id;
  }

  [[nodiscard]] bool is_alive(Id id) const { return objects_.get(id).id != 0; }
  Object& at(Id id) { return objects_.at(id); }
  [[nodiscard]] const Edge& edge(EdgeId id) const { return edges_[id]; }
  /// The limit is 4 GB of edges.
  [[nodiscard]] bool has_room_for(std::uint32_t slot_count) const {
    return edges_.size() + capacity_for(slot_count) < kMaxEdges;
  }

 private:
  static constexpr std::uint32_t kSmall = 32;
  static constexpr std::uint64_t kMaxEdges = 1 << 28;

  /// Large blocks are rounded up, so that a freed one is likely to be used again.
  static std::uint32_t capacity_for(std::uint32_t count) {
    if (count <= kSmall) return count;
    const std::uint32_t unit = std::bit_floor(count) / 8;
    return (count + unit - 1) / unit * unit;
  }

  EdgeId& spare_list(std::uint32_t capacity) {
    return capacity <= kSmall ? small_spares_[capacity] : large_spares_[capacity];
  }

  EdgeId take_edges(std::uint32_t count) {
    if (count == 0) return 0;
    EdgeId& spare = spare_list(capacity_for(count));
    if (spare != 0) return std::exchange(spare, edges_[spare].next);
    const auto first = static_cast<EdgeId>(edges_.size());
    edges_.resize(std::size_t{first} + capacity_for(count));
    return first;
  }

  IdMap<Object> objects_;
  HugeVector<Edge> edges_ = HugeVector<Edge>(1);  // Edge 0 takes the writes at the ends of lists.
  std::array<EdgeId, kSmall + 1> small_spares_{};
  boost::unordered_flat_map<std::uint32_t, EdgeId> large_spares_;
};

}  // namespace heapwright::lift
