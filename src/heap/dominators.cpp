#include "heapwright/heap/dominators.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace heapwright::heap {
namespace {

using Vertex = Digraph::Node;
constexpr Vertex kNone = ~Vertex{0};

/// A depth-first spanning tree. All but `number` is by and of these numbers.
struct Preorder {
  std::vector<Vertex> number;
  std::vector<Vertex> parent;
  Digraph predecessors;
};

Preorder search(const Digraph& graph) {
  Preorder order{std::vector<Vertex>(graph.size(), kNone), {0}};
  order.number[0] = 0;
  order.parent.reserve(graph.size());
  std::vector<std::pair<Vertex, std::uint32_t>> stack{{0, 0}};
  while (!stack.empty()) {
    auto& [node, edge] = stack.back();
    if (edge == graph.first_edge[node + 1]) {
      stack.pop_back();
    } else if (const Vertex next = graph.targets[edge++]; order.number[next] == kNone) {
      order.number[next] = static_cast<Vertex>(order.parent.size());
      order.parent.push_back(order.number[node]);
      stack.emplace_back(next, graph.first_edge[next]);
    }
  }

  auto& [first_edge, sources] = order.predecessors;
  first_edge.assign(graph.size() + 1, 0);
  for (const Vertex target : graph.targets) ++first_edge[order.number[target]];
  std::partial_sum(first_edge.begin(), first_edge.end(), first_edge.begin());
  sources.resize(graph.targets.size());
  for (Vertex node = 0; node < graph.size(); ++node) {
    for (const Vertex target : graph.successors(node))
      sources[--first_edge[order.number[target]]] = order.number[node];
  }
  return order;
}

/// The part of the spanning tree that is done, with its paths compressed.
class Forest {
 public:
  explicit Forest(const std::vector<Vertex>& parent) : links_(parent.size()) {
    for (Vertex node = 0; node < parent.size(); ++node) links_[node] = {parent[node], node, node};
  }

  struct Link {
    Vertex ancestor;
    Vertex best;  // On the way up to `ancestor`, the node with the least semidominator,
    Vertex semi;  // and that semidominator.
  };

  void link(Vertex node, Vertex semi) { links_[node].semi = semi; }

  /// The nodes above `linked` are those in the forest.
  const Link& eval(Vertex node, Vertex linked) {
    for (Vertex step = node; links_[step].ancestor > linked; step = links_[step].ancestor)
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
  std::vector<Vertex> path_;
};

}  // namespace

std::vector<Vertex> immediate_dominators(const Digraph& graph) {
  const Vertex size = graph.size();
  Preorder order = search(graph);
  Forest forest(order.parent);
  std::vector<Vertex> semi(size);
  std::vector<Vertex> dominator(size);
  std::vector<Vertex> bucket(size,
                             kNone);  // Of the nodes that each semidominates, linked through `dominator`.
  for (Vertex node = size; node-- > 0;) {
    for (Vertex waiting = bucket[node]; waiting != kNone;) {
      const Forest::Link& least = forest.eval(waiting, node);
      waiting = std::exchange(dominator[waiting], least.semi < node ? least.best : node);
    }
    if (node == 0) break;
    semi[node] = order.parent[node];
    for (const Vertex source : order.predecessors.successors(node)) {
      semi[node] = std::min(semi[node], source <= node ? source : forest.eval(source, node).semi);
    }
    forest.link(node, semi[node]);
    dominator[node] = std::exchange(bucket[semi[node]], node);
  }
  for (Vertex node = 1; node < size; ++node) {
    if (dominator[node] != semi[node]) dominator[node] = dominator[dominator[node]];
  }

  std::vector<Vertex>& original = bucket;
  for (Vertex node = 0; node < size; ++node) original[order.number[node]] = node;
  for (Vertex& entry : order.number) entry = original[dominator[entry]];
  return std::move(order.number);
}

}  // namespace heapwright::heap
