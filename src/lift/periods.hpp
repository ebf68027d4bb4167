#pragma once

#include <vector>

#include "heapwright/lift/grammar.hpp"

namespace heapwright::lift {

/// The same `period` steps, `turns` times, in which each integer keeps a stride.
struct PeriodicRun {
  std::size_t first_step = 0;
  std::size_t first_number = 0;
  std::size_t period = 0;
  std::size_t turns = 0;
};

/// Runs of at least `least_turns` with a period of two or more, in order and without overlap, in linear time.
/// None has a call's bracket. A run may be missed.
std::vector<PeriodicRun> find_periodic_runs(std::span<const StepId> steps,
                                            std::span<const std::uint32_t> numbers, const Grammar& grammar,
                                            std::size_t least_turns);

}  // namespace heapwright::lift
