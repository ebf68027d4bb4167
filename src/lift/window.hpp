#pragma once

#include "heapwright/lift/options.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::lift {

/// A part of a trace that has lifetimes, as a trace of its own. It begins by making the heap as it then
/// stood, and has the allocations that start in the window. An `Error` if there are none.
trace::Opener cut_window(trace::Opener open, Window window);

}  // namespace heapwright::lift
