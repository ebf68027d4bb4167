#pragma once

#include "heapwright/trace/source.hpp"

namespace heapwright::trace {

/// The same trace, with each pass decoded on a thread of its own. That pays where a core is free, and the
/// consumer does about as much for an event as the decoder.
Opener with_read_ahead(Opener open);

}  // namespace heapwright::trace
