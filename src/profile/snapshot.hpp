#pragma once

// The second pass of a profile: the object graph at chosen times.

#include <functional>
#include <span>
#include <vector>

#include "heapwright/heap/dominators.hpp"
#include "heapwright/profile/lives.hpp"
#include "heapwright/profile/references.hpp"

namespace heapwright::profile {

using Node = heap::Digraph::Node;

/// The strong edges of the heap at one time. Node 0 stands for the roots, and each other node comes after its
/// parent.
///
/// A thread has a root to every object that it is working on, which would hide what owns the object. So a
/// stack root is left out if its object is still in use, and a lasting root or an older stack root reaches
/// it.
struct Snapshot {
  struct Object {
    Bytes size = 0;
    Bytes birth = 0;
    Bytes last_use = 0;
    SiteId site{};
    /// The last edge of a shortest path. The application's static fields and the classes are searched first,
    /// then the other lasting roots, and then the stacks.
    Node parent = 0;
    Step step{};
    Phase phase = Phase::kUse;
  };

  Bytes time = 0;
  std::vector<Object> objects;
  heap::Digraph graph;
  std::vector<Step> steps;  ///< By edge.
  Object newborn;           ///< The one being allocated, which no root has yet. Of size 0 at the end.
};

/// An allocation that tells where the program was: one with a stack if the trace has any, or else with a
/// frame of the application.
struct Milestone {
  Bytes clock = 0;
  FrameId frame{};
  ThreadId thread{};
};

/// Calls `visit` for each of `times`, which are those that `lives` was measured with. Returns a bounded
/// number of milestones, evenly spread until the last of them.
std::vector<Milestone> take_snapshots(const trace::Opener& open, const Lives& lives,
                                      std::span<const Bytes> times, References& references,
                                      const std::function<void(const Snapshot&)>& visit,
                                      const Progress& progress);

}  // namespace heapwright::profile
