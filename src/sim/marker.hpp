#pragma once

#include <span>
#include <vector>

#include "heapwright/sim/heap.hpp"

namespace heapwright::sim {

/// Tricolour marking in steps, paced by allocation. An unmarked object is white; a marked one is grey until
/// it has been scanned, and then black.
class Marker {
 public:
  /// `rate` is the bytes scanned for each byte allocated.
  Marker(Heap& heap, double rate) : heap_(heap), rate_(rate) {}

  [[nodiscard]] bool active() const { return active_; }
  [[nodiscard]] std::span<Object* const> grey() const { return std::span(grey_).subspan(scanned_); }

  /// Shades the roots, in a pause.
  void start();
  void shade_roots();
  void shade(Object& object) {
    if (heap_.mark(object)) grey_.push_back(&object);
  }
  /// Does the marking that an allocation pays for. True if nothing is grey.
  bool step(Bytes allocated);
  /// Scans until nothing is grey, and ends the cycle.
  void finish();
  /// Ends the cycle, if there is one, and makes every object white.
  void abandon();

  /// Yuasa's deletion barrier, which keeps all that was reachable at the start. New objects must be black.
  void snapshot_barrier(Object* old_target) {
    if (heap_.count_barrier(active_ && old_target != nullptr && !old_target->marked())) shade(*old_target);
  }
  /// Dijkstra's insertion barrier. The roots have none, so they must be shaded again at the end.
  void update_barrier(const Object& holder, Object* target) {
    if (heap_.count_barrier(active_ && holder.marked() && target != nullptr && !target->marked()))
      shade(*target);
  }

 private:
  Bytes scan_next();

  Heap& heap_;
  double rate_;
  double credit_ = 0;  // Negative after an object larger than the step.
  bool active_ = false;
  std::vector<Object*> grey_;  // A queue, from `scanned_` on.
  std::size_t scanned_ = 0;
};

}  // namespace heapwright::sim
