#pragma once

#include <functional>
#include <span>
#include <vector>

#include "heapwright/sim/liveness/knowledge.hpp"
#include "heapwright/sim/object.hpp"
#include "heapwright/sim/options.hpp"

namespace heapwright::sim {

/// The fewest sites that have 95% of the drag, which is given by allocation and in any unit.
SiteSet choose_by_drag(const std::vector<Bytes>& drag);

/// The bytes that were reachable but dead, by site, summed over some looks at the heap. Looks that are evenly
/// spaced on the clock make that proportional to drag and void.
class SiteDrag {
 public:
  explicit SiteDrag(const AnalyzedProgram& program)
      : own_(program.image.code.allocations.size()), subtree_(own_.size()) {}

  /// `is_dead` is asked once for each of `objects` that is reachable.
  void look(std::span<Object* const> objects, const std::function<bool(const Object&)>& is_dead);
  /// Halves the weight of the looks so far.
  void decay();
  /// As `choose_by_drag` does. By subtree, also each site that has 1% of the drag beneath it.
  [[nodiscard]] SiteSet choose(Rank rank) const;

 private:
  std::vector<Bytes> own_;
  std::vector<Bytes> subtree_;  // In a spanning tree, so a shared object counts under one holder.
};

/// Runs the program under reachability, and looks each time that `period` more bytes are allocated.
SiteDrag sample_drag(const trace::Opener& open, const Knowledge& knowledge, Bytes period,
                     const Progress& progress = no_progress);

}  // namespace heapwright::sim
