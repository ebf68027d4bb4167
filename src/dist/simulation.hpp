#pragma once

#include "heapwright/base/progress.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

/// Runs every node in this thread, on a modelled clock and network. The same options give the same result.
/// If it `reads_ahead`, a second thread decodes the trace.
Result simulate(const Subject& subject, const Options& options, const Progress& progress = no_progress,
                bool reads_ahead = false);

}  // namespace heapwright::dist
