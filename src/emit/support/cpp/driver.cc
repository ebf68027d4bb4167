// Runs the workload once. A tool that measures it replaces this file.

#include "heapwright/runtime/mop/mop.hpp"

namespace heapwright::runtime::mop::driver {

void configure(Options& /*options*/) {}
void drive(Heap& /*heap*/, const Workload& workload) { workload.run(); }
Int event_begin() { return 0; }
void event_end(Int /*begin*/) {}
void thread_end() {}

}  // namespace heapwright::runtime::mop::driver
