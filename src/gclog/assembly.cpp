// Joins fragments into runs, and works out what needs a whole run.

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "heapwright/gclog/fragment.hpp"

namespace heapwright::gclog {
namespace {

/// A log without ids or a banner is taken to hold the start if it begins at an uptime below this.
constexpr double kStartUpS = 10;

template <typename T>
bool differ(const std::optional<T>& one, const std::optional<T>& other) {
  return one && other && *one != *other;
}

/// Whether date less uptime is the same in both, if they have both.
std::optional<bool> same_birth(const Stamp& earlier, const Stamp& later) {
  if (!earlier.uptime_s || !earlier.date_s || !later.uptime_s || !later.date_s) return std::nullopt;
  const double interval = *later.uptime_s - *earlier.uptime_s;
  // Clocks drift, but a successor is born at least a whole lifetime later.
  const double tolerance = std::min(2 + std::abs(interval) / 1000, 0.005 + *earlier.uptime_s / 2);
  return std::abs(*later.date_s - *earlier.date_s - interval) <= tolerance;
}

/// How far `next` lies after `chain`, if the same process can have written it.
std::optional<double> distance(const Fragment& chain, const Fragment& next) {
  if (chain.run.format != next.run.format || differ(chain.run.collector, next.run.collector)) return {};
  if (!chain.process.empty() && !next.process.empty() && chain.process != next.process) return {};
  const bool timed = chain.axis != nullptr && next.axis != nullptr;
  if (timed && (chain.axis != next.axis || chain.goes_back(next.first))) return {};
  const std::optional<bool> born_together = same_birth(chain.last, next.first);
  if (born_together == false) return {};
  // JDK 8 repeats its banner in every file, so there the clocks overrule it.
  const bool goes_on = born_together && next.first.uptime_s > chain.last.uptime_s;
  if (next.run.from_start && !(next.run.format == Format::kJdk8 && goes_on)) return {};

  if (chain.last_in_sequence && next.first_in_sequence) {
    const bool encloses = *next.first_in_sequence + 1 == *chain.last_in_sequence &&
                          !chain.run.pauses.empty() && !next.run.pauses.empty() &&
                          can_enclose(next.run.pauses.front(), chain.run.pauses.back());
    if (*next.first_in_sequence <= *chain.last_in_sequence && !encloses) return {};
  }
  if (next.greatest_id && (chain.greatest_id || chain.run.from_start)) {
    const bool unbroken = next.mentioned.front() <= (chain.greatest_id ? *chain.greatest_id + 1 : 0) + 1;
    if (!unbroken && !born_together) return {};
  } else if (!born_together && chain.run.files.back() == next.run.files.front()) {
    return {};
  }
  return timed ? *(next.first.*next.axis) - *(chain.last.*chain.axis) : 0;
}

template <typename T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
  from = {};
}

template <typename T>
void fill(std::optional<T>& value, const std::optional<T>& other) {
  if (!value) value = other;
}

void join_ids(Fragment& chain, Fragment& next) {
  if (chain.greatest_id && next.first_in_sequence && *next.first_in_sequence > *chain.greatest_id + 1) {
    const double length = next.run.begin_s && chain.run.end_s ? *next.run.begin_s - *chain.run.end_s : 0;
    chain.gaps.push_back({*chain.greatest_id + 1, *next.first_in_sequence, std::max(0.0, length)});
  }
  if (next.first_pause) {
    std::erase(chain.open_pauses, *next.first_pause);
    chain.run.unfinished += std::exchange(chain.open_pauses, {}).size();
  }
  append(chain.open_pauses, next.open_pauses);
  if (chain.last_cycle && chain.last_cycle == next.first_cycle) {
    std::optional<double>& duration = chain.run.concurrent_cycles.back().duration_ms;
    if (duration) *duration += next.run.concurrent_cycles.front().duration_ms.value_or(0);
    next.run.concurrent_cycles.erase(next.run.concurrent_cycles.begin());
  }
  if (next.last_cycle) chain.last_cycle = next.last_cycle;
  chain.greatest_id = std::max(chain.greatest_id, next.greatest_id);
  fill(chain.first_in_sequence, next.first_in_sequence);
  if (next.last_in_sequence) chain.last_in_sequence = next.last_in_sequence;
  append(chain.mentioned, next.mentioned);
  append(chain.completed, next.completed);
  append(chain.gaps, next.gaps);
}

void join(Fragment& chain, Fragment& next) {
  join_ids(chain, next);
  if (chain.axis == nullptr) std::tie(chain.axis, chain.first) = std::tie(next.axis, next.first);
  if (next.axis != nullptr) chain.last = next.last;
  append(chain.samples, next.samples);

  Run& run = chain.run;
  Run& more = next.run;
  if (run.files.back() != more.files.front()) run.files.push_back(more.files.front());
  fill(run.collector, more.collector);
  fill(run.version, more.version);
  fill(run.max_heap, more.max_heap);
  fill(run.region_size, more.region_size);
  fill(run.begin_s, more.begin_s);
  run.end_s = std::max(run.end_s, more.end_s);
  run.generational |= more.generational;
  run.allocated_is_lower_bound |= more.allocated_is_lower_bound;
  run.cycle_count += more.cycle_count;
  run.unfinished += more.unfinished;
  run.safepoints += more.safepoints;
  if (more.assist_ms) chain.add_assist(*more.assist_ms);
  if (more.used_at_exit || !more.pauses.empty()) run.used_at_exit = more.used_at_exit;
  append(run.pauses, more.pauses);
  append(run.concurrent_cycles, more.concurrent_cycles);
  append(run.stalls, more.stalls);
}

void count_collections(Fragment& chain) {
  for (std::vector<GcId>* ids : {&chain.mentioned, &chain.completed}) {
    std::ranges::sort(*ids);
    ids->erase(std::unique(ids->begin(), ids->end()), ids->end());
  }
  Run& run = chain.run;
  run.cycle_count += chain.completed.size();
  run.unfinished += chain.open_pauses.size();
  for (const Gap& gap : chain.gaps) {
    const auto found = std::ranges::lower_bound(chain.mentioned, gap.end) -
                       std::ranges::lower_bound(chain.mentioned, gap.first);
    const std::uint64_t missing = gap.end - gap.first - static_cast<std::uint64_t>(found);
    run.missing += missing;
    if (missing > 0) run.missing_s += gap.length_s;
  }
  run.pauses_known = run.cycle_count == 0 || !run.pauses.empty();
}

void scale_regions(Run& run) {
  if (run.format != Format::kUnified || run.collector != Collector::kG1) return;
  for (Pause& pause : run.pauses) {
    Spaces& spaces = pause.spaces;
    if (!run.region_size) spaces = {};
    for (auto* space : {&spaces.young, &spaces.eden, &spaces.survivor, &spaces.old, &spaces.humongous}) {
      if (*space) *space = Change{(*space)->before * *run.region_size, (*space)->after * *run.region_size};
    }
  }
}

/// What the heap grew by between collections was allocated.
void wind_clock(Fragment& chain) {
  Run& run = chain.run;
  Bytes clock = 0;
  std::optional<Bytes> left = run.from_start ? std::optional<Bytes>(0) : std::nullopt;
  const auto grow_to = [&](Bytes used) {
    if (left) run.allocated = clock += used - std::min(used, *left);
  };
  run.heap.reserve(chain.samples.size());
  for (Sample& sample : chain.samples) {
    if (sample.growth == Sample::Growth::kAllocation) grow_to(sample.heap.used.before);
    if (left) clock += sample.allocated_meanwhile;
    if (sample.growth != Sample::Growth::kOverlap) left = sample.heap.used.after;
    sample.heap.clock = clock;
    run.heap.push_back(sample.heap);
  }
  if (run.allocated) run.allocated = clock;
  if (run.used_at_exit && (run.cycle_count == 0 || !run.heap.empty())) grow_to(*run.used_at_exit);
  run.allocated_is_lower_bound |= run.missing > 0 || run.unfinished > 0;
}

void place_in_time(Fragment& chain) {
  Run& run = chain.run;
  if (chain.axis == nullptr) return;
  const bool is_uptime = chain.axis == &Stamp::uptime_s;
  if (is_uptime) run.begin_s = run.from_start ? 0 : std::max(0.0, *run.begin_s);
  if (chain.first.date_s) run.begin_date = *chain.first.date_s - (*(chain.first.*chain.axis) - *run.begin_s);
  const double origin = is_uptime ? 0 : *run.begin_s;
  const auto move = [origin](std::optional<double>& time) {
    if (time) time = std::max(0.0, *time - origin);
  };
  move(run.begin_s);
  move(run.end_s);
  for (Pause& pause : run.pauses) move(pause.start_s);
  for (Stall& stall : run.stalls) move(stall.start_s);
  for (HeapSample& sample : run.heap) move(sample.time_s);
}

Run finish(Fragment& chain) {
  count_collections(chain);
  chain.run.from_start |= chain.mentioned.empty() ? chain.first.uptime_s.value_or(kStartUpS) < kStartUpS
                                                  : chain.mentioned.front() == 0;
  scale_regions(chain.run);
  wind_clock(chain);
  place_in_time(chain);
  return std::move(chain.run);
}

}  // namespace

std::vector<Run> assemble_runs(std::deque<Fragment>& fragments) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < fragments.size(); ++i) order.push_back(i);
  // Within any one process this is the order of writing, so a fragment can only extend an earlier chain.
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const Fragment& fragment = fragments[i];
    const bool bare = fragment.axis == nullptr && !fragment.greatest_id && !fragment.run.from_start;
    return std::tuple(bare, fragment.axis != nullptr ? *(fragment.first.*fragment.axis) : 0,
                      !fragment.run.from_start, fragment.greatest_id, fragment.first_in_sequence);
  });
  std::vector<std::size_t> chains;
  for (const std::size_t i : order) {
    Fragment* nearest = nullptr;
    double least = INFINITY;
    for (const std::size_t chain : chains) {
      const double apart = std::abs(distance(fragments[chain], fragments[i]).value_or(INFINITY));
      if (apart >= least) continue;
      nearest = &fragments[chain];
      least = apart;
    }
    if (nearest != nullptr) {
      join(*nearest, fragments[i]);
    } else {
      chains.push_back(i);
    }
  }

  // Such as the last lines of a process whose other files are gone.
  const auto is_scrap = [&](std::size_t i) {
    const Fragment& chain = fragments[i];
    return !chain.run.from_start && !chain.has_collections() && chain.run.stalls.empty();
  };
  if (!std::ranges::all_of(chains, is_scrap)) std::erase_if(chains, is_scrap);
  const bool dated =
      std::ranges::all_of(chains, [&](auto i) { return fragments[i].first.date_s.has_value(); });
  std::ranges::sort(chains, {},
                    [&](std::size_t i) { return std::pair(dated ? *fragments[i].first.date_s : 0, i); });
  std::vector<Run> runs;
  for (const std::size_t chain : chains) runs.push_back(finish(fragments[chain]));
  return runs;
}

}  // namespace heapwright::gclog
