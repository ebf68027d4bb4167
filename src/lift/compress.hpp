#pragma once

#include "heapwright/lift/grammar.hpp"

namespace heapwright::lift {

/// Rewrites a sequence until each outermost call is one step, with no integers, and gives those steps.
///
/// It works in rounds, as Jeż's recompression does. Each makes loops of runs whose integers keep a stride,
/// makes methods of short calls, and replaces frequent pairs as Re-Pair does. Steps are compared without
/// their integers: one that differs between the occurrences of a pair becomes a parameter. When no pair
/// is left, it looks for runs with a longer period.
std::vector<StepId> compress(Sequence sequence, Grammar& grammar, const Progress& progress);

}  // namespace heapwright::lift
