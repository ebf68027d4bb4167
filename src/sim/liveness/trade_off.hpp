#pragma once

#include <string>
#include <vector>

#include "heapwright/sim/liveness/knowledge.hpp"

namespace heapwright::sim {

/// A run in which the collections fall at fixed moments of the clock, so that runs compare.
struct Marking {
  Bytes retained = 0;        ///< By the average collection.
  std::uint64_t visits = 0;  ///< To objects, with the repeated ones.
  std::uint64_t repeated_visits = 0;
};

struct PolicyResult {
  std::string name;
  Marking marking;
  /// Reachability in the same collector: with a nursery, if the policy has one.
  Marking baseline;
  bool was_cut_short = false;
};

/// What each policy saves, and what it costs.
struct TradeOff {
  Bytes period = 0;  ///< Of the collections.
  std::uint64_t collections = 0;
  Marking reachability;
  Bytes oracle_retained = 0;
  std::vector<PolicyResult> policies;  ///< The first is full liveness.
};

/// About 64 collections, or more where the heap would otherwise grow far past what is reachable.
Bytes usual_period(const LivenessBound& bound);

/// What a profile chose, under each `Rank`.
struct ProfiledSites {
  SiteSet by_drag;
  SiteSet by_subtree;
};

/// One pass over a run of the program. `knowledge` needs its program and the last uses.
TradeOff compare_policies(const trace::Opener& open, const Knowledge& knowledge, const ProfiledSites& sites,
                          Bytes period, const Progress& progress = no_progress);

}  // namespace heapwright::sim
