#pragma once

#include "heapwright/base/progress.hpp"
#include "heapwright/trace/native/writer.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::trace::native {

/// Writes the rest of `source` as a whole `.hwt` file.
void write(Source& source, Writer::Output output, const Progress& progress = no_progress,
           std::size_t chunk_events = Writer::kChunkEvents);

/// Keeps what `source` delivers in a scratch file, for as long as the opener lives. Its passes end with the
/// event count of `source`, so the parts that were left out still count.
Opener spool(Source& source, const Progress& progress);

}  // namespace heapwright::trace::native
