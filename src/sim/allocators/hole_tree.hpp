#pragma once

#include <memory>
#include <vector>

#include "heapwright/sim/object.hpp"

namespace heapwright::sim {

/// Holes in address order: a B-tree in which each branch also bounds the sizes below it, so that the first
/// hole of a given size is found without walking past the smaller ones.
///
/// A hole is known by its end, and bounds are tightened only when a search finds them loose. So allocating
/// from the front of a hole changes nothing but that hole's `size`, which callers may lower in place.
class HoleTree {
 public:
  struct Hole {
    Address end = 0;
    Bytes size = 0;

    [[nodiscard]] Address start() const { return end - size; }
  };

  /// The first hole that ends at `from` or later and has `size` bytes, or null. Valid until `put` or `erase`.
  Hole* find(Address from, Bytes size) { return find(root_, from, size); }
  /// Adds a hole, or replaces the one with the same end.
  void put(Hole hole);
  /// There must be a hole with this end.
  void erase(Address end) { erase(root_, end); }
  void clear() { root_ = {}; }
  Bytes largest() { return largest(root_); }

 private:
  /// In a branch, each of `holes` stands for a child: its last end, and a bound on its sizes.
  struct Node {
    std::vector<Hole> holes;
    std::vector<std::unique_ptr<Node>> children;

    [[nodiscard]] bool leaf() const { return children.empty(); }
    /// The index of the first entry that ends at `end` or later.
    [[nodiscard]] std::size_t position(Address end) const;
    [[nodiscard]] Hole summary() const;
  };

  static Hole* find(Node& node, Address from, Bytes size);
  static void put(Node& node, Hole hole);
  static void split(Node& parent, std::size_t index);
  static void erase(Node& node, Address end);
  static Bytes largest(Node& node);

  Node root_;
};

}  // namespace heapwright::sim
