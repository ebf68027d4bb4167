#pragma once

#include "heapwright/profile/heap_view.hpp"
#include "heapwright/profile/retention.hpp"

namespace heapwright::profile {

HeapView build_view(const Snapshot& snapshot, const Retention& retention, const Lives& lives,
                    const References& references);

}  // namespace heapwright::profile
