#pragma once

#include <span>

#include "heapwright/base/progress.hpp"
#include "heapwright/sim/listener.hpp"
#include "heapwright/sim/options.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

struct CollectorType;

/// Replays a trace, in one pass, under the collector that `options` names. Running out of memory and failing
/// verification are outcomes; bad options and a trace that makes no sense throw an `Error`.
Result simulate(const trace::Opener& open, const Options& options, const Progress& progress = no_progress,
                std::span<Listener* const> listeners = {});

/// The same under a collector of your own. `Options::collector` is not read.
Result simulate(const trace::Opener& open, const CollectorType& type, const Options& options,
                const Progress& progress = no_progress, std::span<Listener* const> listeners = {});

}  // namespace heapwright::sim
