#pragma once

#include "heapwright/profile/requests.hpp"
#include "heapwright/profile/sparse_heap.hpp"

namespace heapwright::profile {

/// Sets `holders`, and each escape's `kept_by`, from the heap at the end of the trace. An object's `escape`
/// is its index in `requests.escapes` plus one.
void find_escape_holders(const SparseHeap& heap, const trace::Catalog& catalog, Requests& requests);

}  // namespace heapwright::profile
