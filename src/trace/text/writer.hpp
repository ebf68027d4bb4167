#pragma once

#include "heapwright/base/progress.hpp"
#include "heapwright/trace/source.hpp"
#include "heapwright/trace/text/stream.hpp"

namespace heapwright::trace::text {

enum class Dialect : std::uint8_t {
  kFull,
  /// What GarCoSim can run: an object has at least 16 bytes and 8 for each slot, threads are folded into 50,
  /// and every allocation has a class.
  kGarcosim,
};

/// Writes the rest of `source` as text, with the same lifetimes. A range copy becomes its stores, a weak slot
/// stays null, and marks are left out. The source's deaths, if it has them, keep memory down.
void write(Source& source, OutputStream& output, Dialect dialect, const Progress& progress = no_progress);

}  // namespace heapwright::trace::text
