#include "heapwright/sim/liveness/trade_off.hpp"

#include <algorithm>

#include "heapwright/sim/simulate.hpp"

namespace heapwright::sim {
namespace {

Marking marking_of(const Result& result) {
  Bytes retained = 0;
  for (const Collection& collection : result.collections) retained += collection.live_bytes;
  const Work& work = result.totals.work;
  return {retained / std::max<std::size_t>(result.collections.size(), 1),
          work.objects_marked + work.repeated_visits, work.repeated_visits};
}

}  // namespace

Bytes usual_period(const LivenessBound& bound) {
  return std::min(bound.allocated_bytes / 64 + 1, std::max(bound.reachable.peak, kMiB));
}

TradeOff compare_policies(const trace::Opener& open, const Knowledge& knowledge, const ProfiledSites& sites,
                          Bytes period, const Progress& progress) {
  std::vector<Run> runs;
  TradeOff found{period};
  const auto add_run = [&](const char* collector, Tuning tuning, SiteSet chosen = {}) {
    if (!tuning.nursery) tuning.collect_every = period;
    tuning.knowledge =
        std::make_shared<Knowledge>(Knowledge{knowledge.last_uses, knowledge.program, std::move(chosen)});
    runs.push_back({{.collector = collector,
                     .heap_bytes = knowledge.last_uses->allocated_bytes() + period + 1,
                     .tuning = std::move(tuning),
                     .timeline = false}});
  };
  const auto add = [&](std::string name, const Tuning& tuning, SiteSet chosen = {}) {
    found.policies.push_back({std::move(name)});
    add_run("liveness", tuning, std::move(chosen));
  };
  add("full", {.policy = Policy::kFull});
  add("nursery", {.nursery = period, .policy = Policy::kNursery});
  add("large objects", {.policy = Policy::kLarge, .idle = period});
  add("depth 2", {.policy = Policy::kDepth, .depth = 2});
  add("depth 4", {.policy = Policy::kDepth, .depth = 4});
  add("adaptive", {.policy = Policy::kAdaptive});
  if (!is_none(knowledge.chosen)) add("as annotated", {.policy = Policy::kProfile}, knowledge.chosen);
  if (!is_none(sites.by_drag) && !is_none(sites.by_subtree)) {
    const Tuning alone{.policy = Policy::kProfile, .ancestors = Ancestors::kIgnore};
    add("profile, sites alone", alone, sites.by_drag);
    add("profile, with ancestors", {.policy = Policy::kProfile}, sites.by_drag);
    add("profile, by subtree", alone, sites.by_subtree);
  }
  add_run("liveness", {.nursery = period, .policy = Policy::kNone});
  add_run("liveness", {.policy = Policy::kNone});
  add_run("liveness-oracle", {});

  const std::vector<Result> results = simulate_together(open, runs, progress);
  const std::size_t count = found.policies.size();
  found.collections = results[count + 1].collections.size();
  found.reachability = marking_of(results[count + 1]);
  found.oracle_retained = marking_of(results[count + 2]).retained;
  for (std::size_t i = 0; i < count; ++i) {
    PolicyResult& policy = found.policies[i];
    policy.marking = marking_of(results[i]);
    policy.baseline = runs[i].options.tuning.nursery ? marking_of(results[count]) : found.reachability;
    policy.was_cut_short = std::ranges::any_of(results[i].collections, [](const Collection& collection) {
      return collection.scope.name == kCutShort;
    });
  }
  return found;
}

}  // namespace heapwright::sim
