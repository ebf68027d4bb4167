#include "heapwright/sim/allocators/hole_tree.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace heapwright::sim {
namespace {

constexpr std::size_t kFanOut = 32;

template <typename T>
auto at(std::vector<T>& items, std::size_t index) {
  return items.begin() + static_cast<std::ptrdiff_t>(index);
}

template <typename T>
void move_upper_half(std::vector<T>& from, std::vector<T>& to) {
  const std::size_t half = from.size() / 2;
  to.assign(std::make_move_iterator(at(from, half)), std::make_move_iterator(from.end()));
  from.resize(half);
}

}  // namespace

std::size_t HoleTree::Node::position(Address end) const {
  if (holes.empty()) return 0;
  // A binary search without branches, which would be mispredicted half the time.
  std::size_t first = 0;
  for (std::size_t count = holes.size(); count > 1; count -= count / 2) {
    first += holes[first + count / 2 - 1].end < end ? count / 2 : 0;
  }
  return first + (holes[first].end < end ? 1 : 0);
}

HoleTree::Hole HoleTree::Node::summary() const {
  Bytes bound = 0;
  for (const Hole& hole : holes) bound = std::max(bound, hole.size);
  return {holes.back().end, bound};
}

std::span<HoleTree::Hole> HoleTree::find(Node& node, Address from, Bytes size) {
  for (std::size_t i = from == 0 ? 0 : node.position(from); i < node.holes.size(); ++i) {
    if (node.holes[i].size < size) continue;
    if (node.leaf()) return std::span(node.holes).subspan(i);
    if (const auto found = find(*node.children[i], from, size); !found.empty()) return found;
    node.holes[i] = node.children[i]->summary();
  }
  return {};
}

void HoleTree::assign(std::vector<Hole> holes) {
  count_ = holes.size();
  root_ = {std::move(holes), {}};
  while (root_.holes.size() > kFanOut) {
    Node level = std::exchange(root_, {});
    for (std::size_t first = 0; first < level.holes.size(); first += kFanOut) {
      const std::size_t last = std::min(first + kFanOut, level.holes.size());
      Node& child = *root_.children.emplace_back(std::make_unique<Node>());
      child.holes.assign(at(level.holes, first), at(level.holes, last));
      if (!level.leaf())
        std::move(at(level.children, first), at(level.children, last), std::back_inserter(child.children));
      root_.holes.push_back(child.summary());
    }
  }
}

std::vector<HoleTree::Hole> HoleTree::all() const {
  std::vector<Hole> holes;
  append(root_, holes);
  return holes;
}

void HoleTree::append(const Node& node, std::vector<Hole>& holes) {
  if (node.leaf()) holes.insert(holes.end(), node.holes.begin(), node.holes.end());
  for (const auto& child : node.children) append(*child, holes);
}

void HoleTree::put(Hole hole) {
  put(root_, hole);
  if (root_.holes.size() <= kFanOut) return;
  auto child = std::make_unique<Node>(std::exchange(root_, {}));
  root_.holes.emplace_back();
  root_.children.push_back(std::move(child));
  split(root_, 0);
}

void HoleTree::put(Node& node, Hole hole) {
  std::size_t index = node.position(hole.end);
  if (node.leaf()) {
    if (index < node.holes.size() && node.holes[index].end == hole.end) {
      node.holes[index] = hole;
    } else {
      node.holes.insert(at(node.holes, index), hole);
      ++count_;
    }
    return;
  }
  index = std::min(index, node.holes.size() - 1);
  Hole& summary = node.holes[index];
  summary = {std::max(summary.end, hole.end), std::max(summary.size, hole.size)};
  put(*node.children[index], hole);
  if (node.children[index]->holes.size() > kFanOut) split(node, index);
}

void HoleTree::split(Node& parent, std::size_t index) {
  Node& lower = *parent.children[index];
  auto upper = std::make_unique<Node>();
  move_upper_half(lower.holes, upper->holes);
  move_upper_half(lower.children, upper->children);
  parent.holes[index] = lower.summary();
  parent.holes.insert(at(parent.holes, index + 1), upper->summary());
  parent.children.insert(at(parent.children, index + 1), std::move(upper));
}

void HoleTree::erase(Address end) {
  erase(root_, end);
  --count_;
}

// Nodes are never merged, only dropped when empty: the depth is still logarithmic in the number of splits.
void HoleTree::erase(Node& node, Address end) {
  const std::size_t index = node.position(end);
  if (!node.leaf()) {
    Node& child = *node.children[index];
    erase(child, end);
    if (!child.holes.empty()) {
      node.holes[index].end = child.holes.back().end;
      return;
    }
    node.children.erase(at(node.children, index));
  }
  node.holes.erase(at(node.holes, index));
}

Bytes HoleTree::largest(Node& node) {
  while (!node.holes.empty()) {
    const auto best = std::ranges::max_element(node.holes, {}, &Hole::size);
    if (node.leaf()) return best->size;
    const Bytes exact = largest(*node.children[static_cast<std::size_t>(best - node.holes.begin())]);
    if (std::exchange(best->size, exact) == exact) return exact;
  }
  return 0;
}

}  // namespace heapwright::sim
