#pragma once

#include <optional>
#include <vector>

#include "heapwright/model/model.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::model {

/// How a traced program's allocation rate and live size vary. A node is an object.
struct Mutator {
  static constexpr std::size_t kMaxPhases = 128;

  /// In order. Without time marks in the trace, every rate is 1.
  std::vector<Phase> phases;
  std::uint64_t objects = 0;
  Bytes peak_live_bytes = 0;
  std::optional<double> seconds;  ///< By the time marks.
  trace::Ending ending;
};

/// One pass over a trace that has lifetimes. It has no phases if it allocates nothing.
Mutator measure_mutator(const trace::Opener& open, const Progress& progress = no_progress);

}  // namespace heapwright::model
