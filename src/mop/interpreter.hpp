#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "heapwright/mop/program.hpp"
#include "heapwright/mop/shape.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::mop {

/// Runs the program afresh for each pass, and gives what it does as a trace with lifetimes, uses, loads,
/// calls and requests. `seed` chooses how threads interleave. A fault of the program, such as a null
/// dereference or a deadlock, is an `Error` that shows its line.
trace::Opener interpret(std::shared_ptr<const Program> program, std::uint64_t seed = 1);

struct TypeCount {
  Type type;
  std::uint64_t objects = 0;
  std::uint64_t live_at_end = 0;
};

/// What every runtime must agree on, if the program has no races.
struct Census {
  std::vector<TypeCount> types;  ///< Those that were allocated.
  std::uint64_t objects = 0;
  std::uint64_t live_objects_at_end = 0;
  std::vector<Shape> checkpoints;  ///< In the order taken; the last is the end of the program.
};

/// Runs the program without making a trace.
Census take_census(const Program& program, std::uint64_t seed = 1, const Progress& progress = no_progress);

}  // namespace heapwright::mop
