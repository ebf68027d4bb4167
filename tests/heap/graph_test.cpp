#include "heapwright/heap/graph.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

namespace heapwright::heap {
namespace {

using Node = Graph::Node;

/// The same heap twice: in a `Graph`, and in plain containers that are traced afresh at every allocation.
class Twins {
 public:
  Twins(Graph::Search search, unsigned seed) : search_(search), graph_(search), random_(seed) {}

  void step() {
    const std::size_t choice = below(100);
    if (choice < 14 || expected_.empty()) return allocate();
    const ObjectId id = any_expected();
    Twin& twin = twins_.at(id);
    if (choice < 75 && !twin.slots.empty()) {
      const auto slot = static_cast<std::uint32_t>(below(twin.slots.size()));
      const ObjectId target = below(6) == 0 ? ObjectId::kNull : any_expected();
      twin.slots[slot] = target;
      graph_.store(twin.node, slot, target == ObjectId::kNull ? Node::kNull : twins_.at(target).node);
    } else if (choice < 77) {
      ++twin.roots;
      graph_.add_root(twin.node);
    } else if (twin.roots > 0) {
      --twin.roots;
      graph_.drop_root(twin.node);
    } else if (choice >= 88) {
      graph_.retire(twin.node);
      std::erase(expected_, id);
    }
  }

  std::size_t deaths = 0;
  std::size_t holds = 0;

 private:
  struct Twin {
    Node node;
    std::vector<ObjectId> slots;
    int roots = 0;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// Mostly a recent one, which makes for deep chains and small cycles.
  ObjectId any_expected() {
    const std::size_t window = below(10) == 0 ? expected_.size() : std::min<std::size_t>(expected_.size(), 5);
    return expected_[expected_.size() - 1 - below(window)];
  }

  template <typename Ids>
  [[nodiscard]] std::set<ObjectId> reached(const Ids& extra_roots) const {
    std::vector<ObjectId> stack(extra_roots.begin(), extra_roots.end());
    for (const auto& [id, twin] : twins_) {
      if (twin.roots > 0) stack.push_back(id);
    }
    std::set<ObjectId> seen;
    while (!stack.empty()) {
      const ObjectId id = stack.back();
      stack.pop_back();
      if (id == ObjectId::kNull || !seen.insert(id).second) continue;
      stack.insert(stack.end(), twins_.at(id).slots.begin(), twins_.at(id).slots.end());
    }
    return seen;
  }

  void allocate() {
    const auto alive = reached(expected_);
    const auto rooted = reached(std::vector<ObjectId>{});
    const auto& changes = graph_.settle();
    held_.insert(changes.held.begin(), changes.held.end());
    for (const ObjectId id : changes.released) {
      ASSERT_TRUE(held_.contains(id));
      held_.erase(held_.find(id));
    }
    for (const ObjectId id : changes.held) {
      ASSERT_FALSE(search_ == Graph::Search::kExact && rooted.contains(id)) << "held though it has a path";
    }
    ASSERT_EQ(reached(held_), alive) << "the inferred roots must hold exactly what is needed";
    for (const ObjectId id : changes.dead) {
      ASSERT_FALSE(alive.contains(id));
      ASSERT_EQ(twins_.erase(id), 1);
    }
    ASSERT_EQ(twins_.size(), alive.size());
    deaths += changes.dead.size();
    holds += changes.held.size();

    const ObjectId id{++count_};
    const auto slots = static_cast<std::uint32_t>(below(30) == 0 ? below(200) : below(4));
    twins_[id] = {graph_.allocate(id, slots), std::vector<ObjectId>(slots)};
    expected_.push_back(id);
  }

  Graph::Search search_;
  Graph graph_;
  std::mt19937 random_;
  std::uint64_t count_ = 0;
  std::map<ObjectId, Twin> twins_;
  std::vector<ObjectId> expected_;
  std::multiset<ObjectId> held_;
};

TEST(Graph, AgreesWithTracingAtEveryAllocation) {
  for (const auto search : {Graph::Search::kExact, Graph::Search::kBounded}) {
    for (unsigned seed = 1; seed <= 8; ++seed) {
      Twins twins(search, seed);
      for (int step = 0; step < 2500; ++step) ASSERT_NO_FATAL_FAILURE(twins.step()) << "seed " << seed;
      EXPECT_GT(twins.deaths, 50);
      EXPECT_GT(twins.holds, 50);
    }
  }
}

TEST(Graph, ALongRingDiesWhenItsRootGoes) {
  constexpr std::uint64_t kLength = 300000;
  Graph graph(Graph::Search::kExact);
  const Node first = graph.allocate(ObjectId{1}, 2);
  graph.add_root(first);
  Node last = first;
  for (std::uint64_t id = 2; id <= kLength; ++id) {
    ASSERT_TRUE(graph.settle().dead.empty());
    const Node node = graph.allocate(ObjectId{id}, 2);
    graph.store(last, 0, node);
    graph.store(node, 1, last);
    graph.retire(last);
    last = node;
  }
  graph.store(last, 0, first);
  graph.retire(last);
  EXPECT_TRUE(graph.settle().dead.empty());
  graph.drop_root(first);
  EXPECT_EQ(graph.settle().dead.size(), kLength);
}

}  // namespace
}  // namespace heapwright::heap
