#pragma once

#include <optional>

#include "command.hpp"
#include "heapwright/sim/layout.hpp"
#include "heapwright/sim/options.hpp"

namespace heapwright::cli {

/// What the command line says of a simulation. Sizes may be multiples of a peak that is not yet known.
struct SimFlags {
  sim::Options options;
  Size heap;
  std::optional<Size> nursery;
  sim::ObjectLayout layout = sim::ObjectLayout::kTraced;

  /// Declares the flags that tune a collector or a run, which fill this in.
  void declare_tuning(Command& command);
  /// Reads the trace if a size is a multiple.
  [[nodiscard]] sim::Options resolve(const trace::Opener& open) const;
};

}  // namespace heapwright::cli
