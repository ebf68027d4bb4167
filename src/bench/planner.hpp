#pragma once

#include <map>
#include <string>
#include <vector>

#include "heapwright/bench/installed.hpp"
#include "heapwright/mop/program.hpp"

namespace heapwright::bench {

/// A plan, with what it takes to run it on this machine.
struct Preparation {
  Plan plan;
  std::map<std::string, mop::Program> programs;       ///< By workload, with its `set` applied.
  std::map<std::string, emit::Toolchain> toolchains;  ///< By runtime.
  std::vector<Installation> left_out;                 ///< Runtimes that are missing, where that is allowed.
};

/// The `param` that the axis "size" or "threads" sets, if there is one. It has that name, or else is the
/// `rounds` or `copies` of a lifted program.
const mop::Parameter* parameter_of_axis(const mop::Program& program, const std::string& axis);

/// Reads the programs, finds the runtimes and spreads the grids into cells. A switch that a runtime lacks
/// makes one cell, not two. A runtime that a grid names twice runs twice, the second time as NAME#2.
Preparation prepare(const Study& study);

}  // namespace heapwright::bench
