#pragma once

#include "heapwright/emit/build.hpp"
#include "heapwright/mop/interpreter.hpp"

namespace heapwright::emit {

/// The bytes that a run allocated, and what the layout model of its runtime makes of the objects counted.
struct ByteCensus {
  Bytes measured = 0;
  Bytes model_least = 0;
  Bytes model_most = 0;
  /// The most that may be measured beyond the model, for threads, latches, weak references and frames. None
  /// where the runtime's own allocations have no bound.
  std::optional<Bytes> allowance;
};

struct RuntimeCensus {
  mop::Census objects;
  ByteCensus bytes;
};

struct CensusRun {
  Outcome outcome;                      ///< Of the last process.
  std::optional<RuntimeCensus> census;  ///< If that succeeded.
};

/// Runs a build with `Options::census` twice. The first run counts objects, walks the heap at each
/// checkpoint, and asks the collector what it kept. The second has all that turned off, and measures bytes.
CensusRun run_census(const mop::Program& program, const Build& build, const Runtime& runtime,
                     const Supervision& supervision = {});

/// A sentence for each way in which the runtime differs from the interpreter, or from its layout model. Fewer
/// bytes are no difference with `escape_analysis`.
std::vector<std::string> census_differences(const mop::Program& program, const mop::Census& expected,
                                            const RuntimeCensus& found, bool escape_analysis);

}  // namespace heapwright::emit
