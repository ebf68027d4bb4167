#include "heapwright/heap/graph.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "heapwright/base/error.hpp"

namespace heapwright::heap {
namespace {

/// The gap that a child is given above its parent, which leaves room to rank others between them.
constexpr std::int64_t kRankStep = 1 << 20;
constexpr std::size_t kFirstBudget = 8;
constexpr std::size_t kBoundedBudget = 128;

/// Blocks of slots come in four sizes to each power of two, so that a freed one is likely to be used again.
struct SizeClass {
  std::uint32_t index;
  std::uint32_t capacity;

  static SizeClass of(std::uint32_t count) {
    if (count <= 8) return {count, count};
    const auto shift = static_cast<std::uint32_t>(std::bit_width(count - 1)) - 3;
    const std::uint32_t steps = ((count - 1) >> shift) + 1;
    return {shift * 4 + steps, steps << shift};
  }
};
constexpr std::size_t kSizeClasses = 128;

}  // namespace

Graph::Graph(Search search) : search_(search), objects_(1), edges_(1), spare_edges_(kSizeClasses) {}

inline Graph::EdgeIndex Graph::take_edges(std::uint32_t count) {
  const SizeClass size = SizeClass::of(count);
  EdgeIndex& spare = spare_edges_[size.index];
  if (const EdgeIndex first = spare; first != 0) {
    spare = edges_[first].next;
    __builtin_prefetch(&edges_[spare]);
    return first;
  }
  const std::size_t first = edges_.size();
  if (first + size.capacity > std::numeric_limits<EdgeIndex>::max()) {
    fail("the live heap has more than the limit of 4 billion reference slots");
  }
  edges_.resize(first + size.capacity);
  return static_cast<EdgeIndex>(first);
}

[[gnu::flatten]] Graph::Node Graph::allocate(ObjectId id, std::uint32_t slot_count) {
  if (spare_objects_.empty()) {
    if (objects_.size() > std::numeric_limits<std::uint32_t>::max()) {
      fail("the live heap has more than the limit of 4 billion objects");
    }
    spare_objects_.push_back(Node{static_cast<std::uint32_t>(objects_.size())});
    objects_.emplace_back();
  }
  const Node node = spare_objects_.back();
  spare_objects_.pop_back();
  at(node) = {.id = id,
              .edges = slot_count == 0 ? 0 : take_edges(slot_count),
              .slot_count = slot_count,
              .expected = true,
              .queued = true};
  orphans_.push_back(node);
  return node;
}

inline void Graph::enqueue(Node node) {
  if (at(node).queued) return;
  at(node).queued = true;
  orphans_.push_back(node);
  __builtin_prefetch(edges_.data() + at(node).edges);  // Most orphans are buried.
}

void Graph::retire(Node node) {
  at(node).expected = false;
  if (at(node).held) enqueue(node);
}

[[gnu::flatten]] void Graph::drop_root(Node node) {
  Object& object = at(node);
  if (--object.roots == 0 && object.parent == 0) enqueue(node);
}

inline void Graph::unlink(EdgeIndex index) {
  Edge& edge = edges_[index];
  Object& target = at(edge.target);
  (edge.previous == 0 ? target.referrers : edges_[edge.previous].next) = edge.next;
  edges_[edge.next].previous = edge.previous;  // Edge 0 takes the write at the end of a list.
  if (target.parent == index) {
    target.parent = 0;
    if (target.roots == 0) enqueue(edge.target);
  }
  edge.target = Node::kNull;
}

[[gnu::flatten]] void Graph::store(Node holder, std::uint32_t slot, Node target) {
  const EdgeIndex index = at(holder).edges + slot;
  if (edges_[index].target == target) return;
  if (edges_[index].target != Node::kNull) unlink(index);
  if (target == Node::kNull) return;
  Object& object = at(target);
  edges_[index] = {target, holder, object.referrers, 0};
  edges_[object.referrers].previous = index;
  object.referrers = index;
  if (object.held) enqueue(target);
}

[[gnu::flatten]] const Graph::Changes& Graph::settle() {
  changes_.held.clear();
  changes_.released.clear();
  changes_.dead.clear();
  // Objects with no referrer go first: each one's death spares the suspects a referrer that would not last.
  for (;;) {
    while (!orphans_.empty()) {
      const Node node = orphans_.back();
      orphans_.pop_back();
      examine(node);
    }
    if (suspects_.empty()) return changes_;
    const Node node = suspects_.back();
    suspects_.pop_back();
    at(node).queued = false;
    if (!adopt(node, kFirstBudget)) rescue_or_bury(node);
  }
}

inline void Graph::examine(Node node) {
  Object& object = at(node);
  object.queued = false;
  if (object.held) {
    if (object.expected && object.roots == 0 && !adopt(node, kFirstBudget)) return;
    release(node);
  }
  if (object.parent != 0 || object.roots > 0) return;
  if (object.referrers != 0) {
    object.queued = true;
    suspects_.push_back(node);
  } else if (object.expected) {
    hold(node);
  } else {
    bury(node);
  }
}

/// Gives `node` a parent that is neither loose nor its descendant, if it finds one in about `budget` steps.
/// The parent may hang from another orphan: then that one's turn decides for both.
bool Graph::adopt(Node node, std::size_t budget) {
  Object& object = at(node);
  std::size_t steps = budget;
  for (EdgeIndex index = object.referrers; index != 0 && steps-- > 0; index = edges_[index].next) {
    const Object& holder = at(edges_[index].holder);
    if (holder.loose || &holder == &object) continue;
    // An object without slots has no descendants, so any rank suits it.
    if (object.slot_count == 0) object.rank = holder.rank + kRankStep;
    if (holder.rank < object.rank) {
      object.parent = index;
      return true;
    }
  }
  steps = budget;
  for (EdgeIndex index = object.referrers; index != 0 && steps > 0; index = edges_[index].next) {
    if (rank_below(edges_[index].holder, node, steps)) {
      object.parent = index;
      return true;
    }
  }
  return false;
}

/// Lowers `holder` and its ancestors below `node`, unless `node` is one of them. It climbs until the gap is
/// at least the square of the distance, and spreads the ranks evenly, as in order maintenance (Dietz and
/// Sleator).
[[gnu::noinline]] bool Graph::rank_below(Node holder, Node node, std::size_t& budget) {
  const Rank limit = at(node).rank;
  Rank climbed = 0;
  Rank gap = 0;
  for (Node ancestor = holder;; ++climbed) {
    if (budget == 0) return false;
    --budget;
    const Object& object = at(ancestor);
    if (ancestor == node || object.loose) return false;
    if (limit - object.rank > climbed * (climbed + 1)) {
      gap = (limit - object.rank) / (climbed + 1);
      break;
    }
    if (object.parent == 0) {
      ++climbed;
      gap = kRankStep;
      break;
    }
    ancestor = edges_[object.parent].holder;
  }
  for (Rank step = 1; step <= climbed; ++step) {
    Object& object = at(holder);
    object.rank = std::min(object.rank, limit - step * gap);
    holder = edges_[object.parent].holder;
  }
  return true;
}

/// Searches upwards for a parent and downwards through the subtree by turns, with growing budgets, so the
/// cost is that of whichever ends first.
[[gnu::noinline]] void Graph::rescue_or_bury(Node node) {
  at(node).loose = true;
  loose_.assign(1, node);
  Scan scan;
  for (std::size_t budget = 4 * kFirstBudget; !loosen(scan, budget); budget *= 4) {
    if (adopt(node, budget)) return tighten();
    if (search_ == Search::kBounded && budget >= kBoundedBudget && at(node).expected) {
      hold(node);
      return tighten();
    }
  }
  reattach();
}

/// Marks more of the subtree loose, but for children that have other support. Returns whether it is all done.
bool Graph::loosen(Scan& scan, std::size_t budget) {
  for (; scan.object < loose_.size(); ++scan.object, scan.slot = 0) {
    const Object& object = at(loose_[scan.object]);
    for (; scan.slot < object.slot_count; ++scan.slot) {
      if (budget-- == 0) return false;
      const EdgeIndex index = object.edges + scan.slot;
      const Node node = edges_[index].target;
      Object& child = at(node);
      if (child.parent != index) continue;
      if (child.roots > 0) {
        child.parent = 0;
      } else if (search_ == Search::kBounded && child.expected && loose_.size() > 2 * kBoundedBudget) {
        child.parent = 0;  // It gets a turn of its own, which ends before it could come to this.
        enqueue(node);
      } else if (const bool only = child.referrers == index && edges_[index].next == 0;
                 only || !adopt(node, kFirstBudget / 2)) {
        child.loose = true;
        loose_.push_back(node);
      }
    }
  }
  return true;
}

void Graph::tighten() {
  for (const Node node : loose_) at(node).loose = false;
}

/// Attaches the loose objects that something else reaches, holds those still expected, and buries the rest.
void Graph::reattach() {
  for (const Node node : loose_) at(node).parent = 0;
  for (const Node node : loose_) {
    EdgeIndex index = at(node).referrers;
    while (index != 0 && at(edges_[index].holder).loose) index = edges_[index].next;
    if (index != 0) attach(node, index);
  }
  spread();
  for (const Node node : loose_) {
    if (!at(node).loose || !at(node).expected) continue;
    hold(node);
    at(node).loose = false;
    work_.push_back(node);
    spread();
  }
  for (const Node node : loose_) {
    if (at(node).loose) bury(node);
  }
}

inline void Graph::attach(Node node, EdgeIndex edge) {
  Object& object = at(node);
  object.loose = false;
  object.parent = edge;
  object.rank = at(edges_[edge].holder).rank + kRankStep;
  work_.push_back(node);
}

/// Attaches every loose object that those in `work_` reach, breadth first, to keep the forest shallow.
void Graph::spread() {
  for (std::size_t next = 0; next < work_.size(); ++next) {
    const Object& object = at(work_[next]);
    for (EdgeIndex index = object.edges; index < object.edges + object.slot_count; ++index) {
      if (at(edges_[index].target).loose) attach(edges_[index].target, index);
    }
  }
  work_.clear();
}

inline void Graph::hold(Node node) {
  at(node).held = true;
  changes_.held.push_back(at(node).id);
}

inline void Graph::release(Node node) {
  at(node).held = false;
  changes_.released.push_back(at(node).id);
}

inline void Graph::bury(Node node) {
  Object& object = at(node);
  object.loose = false;
  changes_.dead.push_back(object.id);
  spare_objects_.push_back(node);
  if (object.slot_count == 0) return;
  for (EdgeIndex index = object.edges; index < object.edges + object.slot_count; ++index) {
    if (edges_[index].target != Node::kNull) unlink(index);
  }
  EdgeIndex& spare = spare_edges_[SizeClass::of(object.slot_count).index];
  edges_[object.edges].next = spare;
  spare = object.edges;
}

}  // namespace heapwright::heap
