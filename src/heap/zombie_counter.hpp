#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/heap/graph.hpp"

namespace heapwright::heap {

/// Counts the objects that are mentioned after a moment at which none of the trace's own roots reached them.
///
/// It follows a graph in which zombies are kept, and has a second one without the inferred roots. An object
/// leaves that one when it has no path, and is copied back when it gets one again.
class ZombieCounter {
 public:
  using Node = Graph::Node;

  /// Each call below repeats one just made on `kept`, with its nodes.
  explicit ZombieCounter(const Graph& kept) : kept_(kept) {}

  void allocate(Node node);
  void store(Node holder, std::uint32_t slot, Node target);
  void add_root(Node node);
  void drop_root(Node node);
  void settle();

  void mention(Node node);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// False if copying back grew out of proportion to the trace, and was given up. The count is then too low.
  [[nodiscard]] bool exact() const { return credit_ >= 0; }

 private:
  struct Object {
    Node twin{};  // In `reached_`, while it is there.
    bool died = false;
    bool counted = false;
  };

  void add_twin(Node node);
  Node revive(Node node);

  const Graph& kept_;
  Graph reached_{Graph::Search::kBounded};
  std::vector<Object> objects_{1};  // By node of `kept_`.
  std::vector<Node> work_;
  std::uint64_t count_ = 0;
  std::int64_t credit_ = 1 << 24;  // Objects and slots that may still be copied back.
};

}  // namespace heapwright::heap
