#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/base/huge_pages.hpp"
#include "heapwright/trace/event.hpp"

namespace heapwright::heap {

/// The strong edges and roots of a heap, which finds each object's death at the allocation where it happens.
///
/// It keeps a spanning forest of the live objects, each ranked above its parent, after the arborescent
/// collector of Lahaie-Boivin and Feeley (2025). Losing an edge outside the forest changes nothing. An object
/// that loses its parent looks among its other referrers for one that is not its descendant, which the ranks
/// mostly tell at once, and only if there is none is its subtree examined. Unlike Merlin's method, this knows
/// of a death as it happens, so it can tell when an object has no path *for a while*: that is where a zombie
/// needs a root.
///
/// Weak and phantom edges are the caller's to leave out. Memory follows the live heap.
class Graph {
 public:
  /// Names a live object. It is reused after the object's death.
  enum class Node : std::uint32_t { kNull = 0 };

  /// What to do about an expected object whose path is costly to find.
  enum class Search : std::uint8_t {
    kExact,    ///< Search on, so that it is held only if it has no path.
    kBounded,  ///< Hold it. Lifetimes are the same, and no trace makes the search quadratic.
  };

  /// What `settle` found, each in the order found.
  struct Changes {
    std::vector<ObjectId> held;      ///< Expected objects that now need an inferred root.
    std::vector<ObjectId> released;  ///< Objects whose inferred root is now needless. Drop those last.
    std::vector<ObjectId> dead;
  };

  explicit Graph(Search search);

  /// A new object with null slots and no root. It is *expected*: the trace will mention it again, so it is
  /// held by an inferred root whenever it has no path, until `retire`.
  Node allocate(ObjectId id, std::uint32_t slot_count);
  /// The object's last mention has passed. Retiring it again does nothing.
  void retire(Node node);

  void store(Node holder, std::uint32_t slot, Node target);
  void add_root(Node node) { ++at(node).roots; }
  /// The node must have one.
  void drop_root(Node node);

  [[nodiscard]] Node load(Node holder, std::uint32_t slot) const {
    return edges_[at(holder).edges + slot].target;
  }
  [[nodiscard]] std::uint32_t slot_count(Node node) const { return at(node).slot_count; }
  void prefetch(Node node) const {
    __builtin_prefetch(&at(node));
    __builtin_prefetch(&at(node).queued);
  }
  /// Null for the null node.
  [[nodiscard]] ObjectId id(Node node) const { return at(node).id; }

  /// Judges reachability: call it just before each allocation, and at the end. Valid until the next call.
  const Changes& settle();

 private:
  /// An index into `edges_`. Zero is none.
  using EdgeIndex = std::uint32_t;
  using Rank = std::int64_t;

  struct Object {
    ObjectId id{};
    Rank rank = 0;
    EdgeIndex edges = 0;  // Its slots, side by side.
    std::uint32_t slot_count = 0;
    EdgeIndex referrers = 0;  // A list of the edges to it, newest first.
    EdgeIndex parent = 0;     // The one of those that is in the forest.
    std::uint32_t roots = 0;
    bool expected = false;
    bool held = false;    // By an inferred root.
    bool queued = false;  // In `orphans_` or `suspects_`.
    bool loose = false;   // In `loose_`, and not yet attached again.
  };

  struct Edge {
    Node target{};
    Node holder{};
    EdgeIndex next = 0;
    EdgeIndex previous = 0;
  };

  /// How far the slots of `loose_` have been scanned for children.
  struct Scan {
    std::size_t object = 0;
    std::uint32_t slot = 0;
  };

  Object& at(Node node) { return objects_[raw(node)]; }
  [[nodiscard]] const Object& at(Node node) const { return objects_[raw(node)]; }

  EdgeIndex take_edges(std::uint32_t count);
  void unlink(EdgeIndex index);
  void enqueue(Node node);
  void examine(Node node);
  void rescue_or_bury(Node node);
  bool adopt(Node node, std::size_t budget);
  bool rank_below(Node holder, Node node, std::size_t& budget);
  bool loosen(Scan& scan, std::size_t budget);
  void tighten();
  void reattach();
  void attach(Node node, EdgeIndex edge);
  void spread();
  void hold(Node node);
  void release(Node node);
  void bury(Node node);

  Search search_;
  HugeVector<Object> objects_;
  HugeVector<Edge> edges_;
  std::vector<Node> spare_objects_;
  std::vector<EdgeIndex> spare_edges_;  // By size class: a list of blocks, linked through `next`.
  std::vector<Node> orphans_;   // Have lost their parent, root or expectation since the last `settle`.
  std::vector<Node> suspects_;  // Orphans that still have referrers.
  std::vector<Node> loose_;
  std::vector<Node> work_;
  Changes changes_;
};

}  // namespace heapwright::heap
