#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/base/progress.hpp"
#include "heapwright/sim/listener.hpp"
#include "heapwright/sim/options.hpp"
#include "heapwright/sim/result.hpp"
#include "heapwright/sim/settings.hpp"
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

/// One of several simulations of a trace.
struct Run {
  Options options;
  std::vector<Listener*> listeners;
};

/// How `simulate_together` finds a run's result, from the cheapest way to the dearest.
enum class Method : std::uint8_t {
  kCompacting,  ///< From lifetimes, with no work or memory of its own for each object.
  kSweeping,    ///< From lifetimes, with an allocator of its own.
  kReplay,      ///< As `simulate` does.
};
Method method_of(const Options& options, bool has_listeners = false);

/// What `simulate` gives for each run, from one pass over the trace on one thread. All their heaps are in
/// memory at once. Runs that go by lifetimes trust the trace's deaths, and check none of its stores.
std::vector<Result> simulate_together(const trace::Opener& open, std::span<const Run> runs,
                                      const Progress& progress = no_progress);

/// The settings that the collector of `options` asks for, with nothing simulated. Throws an `Error` for a
/// value that it refuses. One that it has no use for is refused only by `Settings::finish`.
Settings settings_of(const Options& options);

}  // namespace heapwright::sim
