#pragma once

#include <utility>
#include <vector>

#include "heapwright/sim/heap.hpp"
#include "heapwright/sim/options.hpp"
#include "heapwright/sim/prefetch.hpp"

namespace heapwright::sim {

/// Walks the object graph in a chosen order, without recursion.
class Tracer {
 public:
  Tracer(Heap& heap, Order order) : heap_(heap), order_(order) {}

  /// Gives the next `run` a place to start from.
  void add(Object& object) { starts_.push_back(&object); }
  void add_roots();

  /// Calls `claim` with the target of each reference that it meets, and goes on through the object if that
  /// gives true, as it must at most once for each. `claim` is the place to mark and to copy.
  template <typename Claim>
  void run(Claim&& claim) {
    switch (order_) {
      case Order::kBreadthFirst: run_breadth_first(claim); break;
      case Order::kDepthFirst: run_depth_first(claim); break;
      case Order::kHierarchical: run_hierarchical(claim); break;
    }
    starts_.clear();
  }

  /// Marks all that the roots reach.
  void mark_from_roots();

 private:
  static constexpr Bytes kPage = 4 * kKiB;

  struct Frame {
    Object* object;
    std::size_t slot;
  };

  template <typename Claim>
  void run_depth_first(Claim& claim) {
    const auto reach = [&](Object& object) {
      if (claim(object) && !object.slots().empty()) stack_.push_back({&object, 0});
    };
    for (Object* start : starts_) {
      reach(*start);
      while (!stack_.empty()) {
        const auto [object, slot] = stack_.back();
        if (++stack_.back().slot == object->slots().size()) stack_.pop_back();
        heap_.scan(*object, slot, 1, reach);
      }
    }
  }

  /// Cheney's scan.
  template <typename Claim>
  void run_breadth_first(Claim& claim) {
    const auto reach = [&](Object& object) {
      if (claim(object) && !object.slots().empty()) queue_.push_back(&object);
    };
    Prefetcher prefetcher(reach);
    for (Object* start : starts_) prefetcher.add(*start);
    for (std::size_t next = 0;; ++next) {
      while (next == queue_.size() && !prefetcher.empty()) prefetcher.pass_one();
      if (next == queue_.size()) break;
      prefetch_ahead(queue_, next);
      heap_.scan(*queue_[next], [&](Object& target) { prefetcher.add(target); });
    }
    queue_.clear();
  }

  /// After Wilson, Lam and Moher (1991): Cheney's scan with a second cursor, which goes first and stays in
  /// the page being filled, so that parents and children tend to share a page.
  template <typename Claim>
  void run_hierarchical(Claim& claim) {
    Bytes filled = 0;
    std::size_t minor = 0;
    const auto reach = [&](Object& object) {
      if (!claim(object)) return;
      if ((filled + object.size()) / kPage != filled / kPage) minor = queue_.size();
      filled += object.size();
      queue_.push_back(&object);
    };
    for (Object* start : starts_) reach(*start);
    for (std::size_t major = 0; major < queue_.size();) {
      std::size_t& cursor = minor < queue_.size() ? minor : major;
      if (Object* unscanned = std::exchange(queue_[cursor++], nullptr)) heap_.scan(*unscanned, reach);
    }
    queue_.clear();
  }

  Heap& heap_;
  Order order_;
  std::vector<Object*> starts_;
  std::vector<Object*> queue_;
  std::vector<Frame> stack_;
};

}  // namespace heapwright::sim
