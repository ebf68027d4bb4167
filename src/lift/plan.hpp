#pragma once

#include <optional>
#include <vector>

#include "heapwright/lift/encode.hpp"
#include "heapwright/lift/origins.hpp"

namespace heapwright::lift {

/// How a symbol is to be written.
struct Plan {
  std::uint64_t references = 0;  ///< From symbols that are in use, or zero if this one is not.
  std::uint64_t executions = 0;
  bool allocates = false;  ///< Or waits while other threads do.
  /// The inputs that may die while it runs, a bit each. An argument is a root until its call ends, so these
  /// go through hand-over slots.
  std::uint32_t mortal = 0;
  /// For each integer, the value that it always has, if there is one.
  std::vector<std::optional<Number>> constants;
  std::vector<TypeId> input_types;
  std::vector<TypeId> output_types;
  /// The method of the application that it is named after, if any.
  std::uint32_t namesake = 0;

  bool is_table = false;  ///< Numbers for `play`, rather than statements.
  bool is_inlined_in_code = false;
  bool is_inlined_in_table = false;
};

/// By symbol. What runs often becomes code, for speed, and the rest becomes a table, for size. `bodies` has a
/// step for each thread.
std::vector<Plan> plan(const Grammar& grammar, const std::vector<StepId>& bodies, const Encoding& encoding,
                       const Survey& survey, const Types& types, const Origins& origins,
                       std::size_t most_code);

}  // namespace heapwright::lift
