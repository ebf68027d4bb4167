#pragma once

#include <memory>

#include "heapwright/base/progress.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::heap {

/// The `parts` of a trace, with an exact death event for each object that dies. It streams, in memory that
/// follows the live heap. `source` must deliver `kGraph` as well as `parts`; any deaths in it are ignored. An
/// event that makes no sense is rejected, and so is a zombie.
std::unique_ptr<trace::Source> add_lifetimes(std::unique_ptr<trace::Source> source,
                                             trace::Parts parts = trace::kEverything);

/// The same for a trace that may have zombies. Inferred roots hold each until its last mention, and the
/// ending counts them.
///
/// That takes a pass ahead, or two if there are any, so this call reads and checks the whole trace. It leaves
/// all but the accesses in a scratch file, which serves the passes that can do without them.
trace::Opener keep_zombies(const trace::Opener& open, const Progress& progress = no_progress);

}  // namespace heapwright::heap
