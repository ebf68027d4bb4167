#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace heapwright::heap {

/// A directed graph, with the edges of each node side by side.
struct Digraph {
  using Node = std::uint32_t;

  std::vector<std::uint32_t> first_edge{0};  ///< By node, and one more for the end.
  std::vector<Node> targets;

  [[nodiscard]] Node size() const { return static_cast<Node>(first_edge.size() - 1); }
  [[nodiscard]] std::span<const Node> successors(Node node) const {
    return std::span(targets).subspan(first_edge[node], first_edge[node + 1] - first_edge[node]);
  }
};

/// For each node, the nearest that is on every path to it from node 0, which must reach them all. Node 0 gets
/// itself. It is the simple method of Lengauer and Tarjan (1979), in O(m log n) and without recursion.
std::vector<Digraph::Node> immediate_dominators(const Digraph& graph);

}  // namespace heapwright::heap
