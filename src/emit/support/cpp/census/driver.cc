// The driver of the census, which is part of the runtime.

#include "heapwright/runtime/mop/mop.hpp"

namespace heapwright::runtime::mop::driver {

void configure(Options& /*options*/) {}
void drive(Heap& heap, const Workload& workload) { drive_census(heap, workload); }
Int event_begin() { return 0; }
void event_end(Int /*begin*/) {}
void thread_end() {}

}  // namespace heapwright::runtime::mop::driver
