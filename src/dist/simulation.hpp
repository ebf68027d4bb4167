#pragma once

#include "heapwright/base/progress.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

/// Runs every node in this thread, on a modelled clock and network. The same options give the same result.
Result simulate(const Subject& subject, const Options& options, const Progress& progress = no_progress);

}  // namespace heapwright::dist
