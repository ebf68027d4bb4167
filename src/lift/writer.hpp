#pragma once

#include "heapwright/lift/draft.hpp"
#include "heapwright/lift/plan.hpp"

namespace heapwright::lift {

/// All that is known of a replay.
struct Replay {
  const Options& options;
  const Types& types;
  const Origins& origins;
  const Script& script;
  const Encoding& encoding;
  const Grammar& grammar;
  const std::vector<StepId>& bodies;
  const std::vector<Plan>& plans;
};

/// `names` has those of the classes.
Draft write_replay(const Replay& replay, Names& names);

}  // namespace heapwright::lift
