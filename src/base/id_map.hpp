#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "heapwright/base/huge_pages.hpp"

namespace heapwright {

/// A map for keys that are handed out in order and retired in any order, as object ids are.
///
/// It is a radix tree whose nodes are given back when they empty, so memory follows the entries that are
/// present, and neighbouring ids share cache lines. A look-up is three loads, with no hashing. `Value{}`
/// means absent. The top level takes 8 bytes for every 65,536 ids, so keys must be dense.
template <typename Value>
class IdMap {
 public:
  IdMap() { no_branch_->leaves.fill(no_leaf_.get()); }

  /// The entry for `key`, or `Value{}`.
  [[nodiscard]] const Value& get(std::uint64_t key) const { return leaf_of(key)->values[key % kLeafSize]; }

  void prefetch(std::uint64_t key) const { __builtin_prefetch(&get(key)); }

  /// The entry for a key that is present.
  Value& at(std::uint64_t key) { return leaf_of(key)->values[key % kLeafSize]; }

  /// Adds a key that is absent. The reference stays valid until the key is erased.
  Value& insert(std::uint64_t key, const Value& value) {
    Leaf* leaf = leaf_of(key);
    if (leaf == no_leaf_.get()) leaf = add_leaf(key);
    ++leaf->count;
    return leaf->values[key % kLeafSize] = value;
  }

  /// Removes a key that is present.
  void erase(std::uint64_t key) {
    Leaf* leaf = leaf_of(key);
    leaf->values[key % kLeafSize] = Value{};
    if (--leaf->count == 0) remove_leaf(key, leaf);
  }

 private:
  static constexpr std::size_t kLeafSize = 64;
  static constexpr std::size_t kBranchSize = 1024;
  static constexpr std::size_t kBranchSpan = kLeafSize * kBranchSize;

  struct Leaf {
    std::array<Value, kLeafSize> values{};
    std::uint32_t count = 0;
  };
  struct Branch {
    std::array<Leaf*, kBranchSize> leaves{};
    std::uint32_t count = 0;
  };

  /// Nodes come back in the state in which they were first taken, so they are reused as they are.
  template <typename Node>
  struct Pool {
    std::vector<HugeVector<Node>> batches;  // None grows past its first capacity, so nodes stay in place.
    std::vector<Node*> spare;

    Node* take(const Node& empty) {
      if (spare.empty()) {
        if (batches.empty() || batches.back().size() == batches.back().capacity()) {
          const std::size_t doublings = std::min<std::size_t>(batches.size(), 10);
          batches.emplace_back().reserve((std::size_t{8192} << doublings) / sizeof(Node) + 1);
        }
        return &batches.back().emplace_back(empty);
      }
      Node* node = spare.back();
      spare.pop_back();
      return node;
    }
  };

  [[nodiscard]] Leaf* leaf_of(std::uint64_t key) const {
    const auto top = key / kBranchSpan;
    return top < branches_.size() ? branches_[top]->leaves[key / kLeafSize % kBranchSize] : no_leaf_.get();
  }

  [[gnu::noinline]] Leaf* add_leaf(std::uint64_t key) {
    const auto top = key / kBranchSpan;
    if (top >= branches_.size()) branches_.resize(top + 1, no_branch_.get());
    Branch*& branch = branches_[top];
    if (branch == no_branch_.get()) branch = branch_pool_.take(*no_branch_);
    ++branch->count;
    return branch->leaves[key / kLeafSize % kBranchSize] = leaf_pool_.take(*no_leaf_);
  }

  [[gnu::noinline]] void remove_leaf(std::uint64_t key, Leaf* leaf) {
    leaf_pool_.spare.push_back(leaf);
    Branch*& branch = branches_[key / kBranchSpan];
    branch->leaves[key / kLeafSize % kBranchSize] = no_leaf_.get();
    if (--branch->count > 0) return;
    branch_pool_.spare.push_back(branch);
    branch = no_branch_.get();
  }

  // Absent parts of the tree point at these, so a look-up tests nothing on its way down.
  std::unique_ptr<Leaf> no_leaf_ = std::make_unique<Leaf>();
  std::unique_ptr<Branch> no_branch_ = std::make_unique<Branch>();
  std::vector<Branch*> branches_;
  Pool<Leaf> leaf_pool_;
  Pool<Branch> branch_pool_;
};

}  // namespace heapwright
