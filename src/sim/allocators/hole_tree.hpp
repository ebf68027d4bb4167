#pragma once

#include <memory>
#include <span>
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

  /// The first hole that ends at `from` or later and has `size` bytes, with some of those that follow it.
  /// Empty if there is none. Valid until the tree is changed.
  std::span<Hole> find(Address from, Bytes size) { return find(root_, from, size); }
  /// Adds a hole, or replaces the one with the same end.
  void put(Hole hole);
  /// There must be a hole with this end.
  void erase(Address end);
  /// Replaces every hole. The new ones are in order.
  void assign(std::vector<Hole> holes);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// In order.
  [[nodiscard]] std::vector<Hole> all() const;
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

  static std::span<Hole> find(Node& node, Address from, Bytes size);
  static void append(const Node& node, std::vector<Hole>& holes);
  void put(Node& node, Hole hole);
  static void split(Node& parent, std::size_t index);
  static void erase(Node& node, Address end);
  static Bytes largest(Node& node);

  Node root_;
  std::size_t count_ = 0;
};

}  // namespace heapwright::sim
