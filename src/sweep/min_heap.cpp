#include "heapwright/sweep/min_heap.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/heap_search.hpp"
#include "heapwright/sim/liveness/knowledge.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::sweep {
namespace {

/// Whether all that is free after a collection is in one piece, so that only the live size decides.
bool never_fragments(sim::Options options) {
  if (options.collector == "mark-compact") options.tuning.compact_above.reset();  // It compacts when it must.
  return options.collector == "liveness-oracle" || sim::method_of(options) == sim::Method::kCompacting;
}

/// What the liveness oracle needs. No collector can do with less.
Bytes peak_needed_bytes(const trace::Opener& open, const sim::Tuning& tuning) {
  const auto known = tuning.knowledge ? tuning.knowledge->last_uses : nullptr;
  return sim::liveness_bound(open, *(known ? known : std::make_shared<sim::LastUses>(open))).needed.peak;
}

}  // namespace

std::optional<Bytes> MinHeap::heap_bytes() const {
  if (exact) return lower_bound;
  const auto least = std::ranges::find_if(trials, [](const auto& trial) { return trial.second; });
  return least == trials.end() ? std::nullopt : std::optional(least->first);
}

std::optional<Bytes> MinHeap::failure_below() const {
  const auto least = trials.lower_bound(heap_bytes().value_or(~Bytes{0}));
  return least == trials.begin() ? std::nullopt : std::optional(std::prev(least)->first);
}

std::optional<Bytes> MinHeap::failure_above() const {
  const auto last =
      std::find_if(trials.rbegin(), trials.rend(), [](const auto& trial) { return !trial.second; });
  if (last == trials.rend() || last->first < heap_bytes().value_or(~Bytes{0})) return std::nullopt;
  return last->first;
}

MinHeap find_min_heap(const trace::Opener& open, const MinHeapOptions& options, const Resources& resources,
                      const Progress& progress) {
  const Config& config = options.config;
  MinHeap found{options, take_census(sim::with_layout(open, config.layout))};
  const Subject subject{open, {{config.layout, found.census}}};

  sim::Options base = config.resolve(found.census.peak_live_bytes);
  base.max_listed_collections = 0;
  base.timeline = false;
  base.outcome_only = true;
  found.lower_bound = found.census.least_heap * (base.collector == "semispace" ? 2 : 1);
  if (sim::find_collector(base.collector).frees_reachable)
    found.lower_bound = peak_needed_bytes(sim::with_layout(open, config.layout), base.tuning);
  if (base.tuning.nursery) found.lower_bound = std::max(found.lower_bound, *base.tuning.nursery + 1);
  base.heap_bytes = found.lower_bound;
  static_cast<void>(sim::settings_of(base).finish());  // Refuses what `sim` would, even if nothing is tried.
  found.exact = found.census.allocated.objects == 0 || never_fragments(base);
  if (found.exact) return found;

  const auto probe = [&](std::span<const Bytes> sizes, const Progress& own) {
    std::vector<Run> runs;
    for (const Bytes size : sizes) runs.emplace_back(Run{base, config.layout}).options.heap_bytes = size;
    execute(subject, runs, resources, own);
    std::vector<bool> enough;
    for (const Run& run : runs) {
      if (run.result.outcome == sim::Outcome::kVerifyFailed) {
        throw sim::Violation(
            fmt::format("in a heap of {} bytes: {}", run.options.heap_bytes, run.result.failure));
      }
      enough.push_back(run.result.outcome == sim::Outcome::kOk);
    }
    return enough;
  };
  found.trials =
      sim::search_heaps({found.lower_bound, options.precision, options.exhaustive}, probe, progress);
  return found;
}

}  // namespace heapwright::sweep
