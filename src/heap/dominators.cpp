#include "heapwright/heap/dominators.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace heapwright::heap {
namespace {

using Node = Digraph::Node;
constexpr Node kNone = ~Node{0};

/// A depth-first spanning tree. All but `number` is by and of these numbers.
struct Preorder {
  std::vector<Node> number;
  std::vector<Node> parent;
  Digraph predecessors;
};

Preorder search(const Digraph& graph) {
  Preorder order{std::vector<Node>(graph.size(), kNone), {0}};
  order.number[0] = 0;
  order.parent.reserve(graph.size());
  std::vector<std::pair<Node, std::uint32_t>> stack{{0, 0}};
  while (!stack.empty()) {
    auto& [node, edge] = stack.back();
    if (edge == graph.first_edge[node + 1]) {
      stack.pop_back();
    } else if (const Node next = graph.targets[edge++]; order.number[next] == kNone) {
      order.number[next] = static_cast<Node>(order.parent.size());
      order.parent.push_back(order.number[node]);
      stack.emplace_back(next, graph.first_edge[next]);
    }
  }

  auto& [first_edge, sources] = order.predecessors;
  first_edge.assign(graph.size() + 1, 0);
  for (const Node target : graph.targets) ++first_edge[order.number[target]];
  std::partial_sum(first_edge.begin(), first_edge.end(), first_edge.begin());
  sources.resize(graph.targets.size());
  for (Node node = 0; node < graph.size(); ++node) {
    for (const Node target : graph.successors(node))
      sources[--first_edge[order.number[target]]] = order.number[node];
  }
  return order;
}

/// The part of the spanning tree that is done, with its paths compressed.
class Forest {
 public:
  explicit Forest(const std::vector<Node>& parent) : links_(parent.size()) {
    for (Node node = 0; node < parent.size(); ++node) links_[node] = {parent[node], node, node};
  }

  struct Link {
    Node ancestor;
    Node best;  // On the way up to `ancestor`, the node with the least semidominator,
    Node semi;  // and that semidominator.
  };

  void link(Node node, Node semi) { links_[node].semi = semi; }

  /// The nodes above `linked` are those in the forest.
  const Link& eval(Node node, Node linked) {
    for (Node step = node; links_[step].ancestor > linked; step = links_[step].ancestor)
      path_.push_back(step);
    for (; !path_.empty(); path_.pop_back()) {
      Link& lower = links_[path_.back()];
      const Link& upper = links_[lower.ancestor];
      lower = upper.semi < lower.semi ? upper : Link{upper.ancestor, lower.best, lower.semi};
    }
    return links_[node];
  }

 private:
  std::vector<Link> links_;
  std::vector<Node> path_;
};

}  // namespace

std::vector<Node> immediate_dominators(const Digraph& graph) {
  const Node size = graph.size();
  Preorder order = search(graph);
  Forest forest(order.parent);
  std::vector<Node> semi(size);
  std::vector<Node> dominator(size);
  std::vector<Node> bucket(size, kNone);  // Of the nodes that each semidominates, linked through `dominator`.
  for (Node node = size; node-- > 0;) {
    for (Node waiting = bucket[node]; waiting != kNone;) {
      const Forest::Link& least = forest.eval(waiting, node);
      waiting = std::exchange(dominator[waiting], least.semi < node ? least.best : node);
    }
    if (node == 0) break;
    semi[node] = order.parent[node];
    for (const Node source : order.predecessors.successors(node)) {
      semi[node] = std::min(semi[node], source <= node ? source : forest.eval(source, node).semi);
    }
    forest.link(node, semi[node]);
    dominator[node] = std::exchange(bucket[semi[node]], node);
  }
  for (Node node = 1; node < size; ++node) {
    if (dominator[node] != semi[node]) dominator[node] = dominator[dominator[node]];
  }

  std::vector<Node>& original = bucket;
  for (Node node = 0; node < size; ++node) original[order.number[node]] = node;
  for (Node& entry : order.number) entry = original[dominator[entry]];
  return std::move(order.number);
}

}  // namespace heapwright::heap
