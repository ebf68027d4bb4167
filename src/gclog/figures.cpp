#include "heapwright/gclog/figures.hpp"

#include <algorithm>
#include <map>

#include "heapwright/gclog/utilization.hpp"

namespace heapwright::gclog {
namespace {

constexpr std::size_t kLongestKept = 5;
constexpr std::array kWindowsMs{10.0, 100.0, 1e3, 10e3, 60e3};

/// The sum of what `part` gives for each run, unless that is unknown for one.
template <typename T, typename Part>
std::optional<T> sum_of(std::span<const Run> runs, Part part) {
  T sum = 0;
  for (const Run& run : runs) {
    const std::optional<T> value = part(run);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum;
}

class Groups {
 public:
  void add(std::string_view name, std::optional<double> duration_ms) {
    auto& [count, durations] = groups_[name];
    ++count;
    if (duration_ms) durations.push_back(*duration_ms);
  }

  std::vector<Group> by_total() && {
    std::vector<Group> all;
    for (auto& [name, group] : groups_)
      all.push_back({name, group.first, Durations(std::move(group.second))});
    std::ranges::stable_sort(all, std::greater(),
                             [](const Group& group) { return group.durations.total_ms; });
    return all;
  }

 private:
  std::map<std::string_view, std::pair<std::uint64_t, std::vector<double>>> groups_;
};

void keep_if_long(std::vector<LongPause>& longest, std::size_t run, const Pause& pause) {
  const auto place = std::ranges::find_if(
      longest, [&](const LongPause& other) { return other.pause.duration_ms < pause.duration_ms; });
  if (place == longest.end() && longest.size() == kLongestKept) return;
  longest.insert(place, {run, pause});
  if (longest.size() > kLongestKept) longest.pop_back();
}

void add_pauses(std::span<const Run> runs, Figures& figures) {
  std::vector<double> all;
  double stopped_ms = 0;
  Groups groups;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Pause& pause : runs[run].pauses) {
      all.push_back(pause.duration_ms);
      groups.add(pause.name, pause.duration_ms);
      if (!pause.nested) stopped_ms += pause.duration_ms;
      keep_if_long(figures.longest, run, pause);
      figures.minor_collections += pause.kind == PauseKind::kYoung || pause.kind == PauseKind::kMixed ? 1 : 0;
      figures.full_collections += pause.kind == PauseKind::kFull ? 1 : 0;
      figures.evacuation_failures += pause.evacuation_failed ? 1 : 0;
    }
  }
  figures.pause_groups = std::move(groups).by_total();
  if (!std::ranges::all_of(runs, &Run::pauses_known)) return;
  figures.pauses = Durations(std::move(all));
  figures.stopped_ms = stopped_ms;
}

void add_causes(std::span<const Run> runs, Figures& figures) {
  std::map<std::string_view, Cause> causes;
  Groups cycles;
  for (const Run& run : runs) {
    for (const Pause& pause : run.pauses) {
      if (pause.cause.empty()) continue;
      Cause& cause = causes[pause.cause];
      cause.collections += pause.is_collection() ? 1 : 0;
      if (!pause.nested) cause.pause_ms += pause.duration_ms;
    }
    for (const ConcurrentCycle& cycle : run.concurrent_cycles) {
      cycles.add(cycle.name, cycle.duration_ms);
      if (!cycle.cause.empty()) ++causes[cycle.cause].collections;
    }
  }
  for (const auto& [name, cause] : causes) {
    if (cause.collections > 0) figures.causes.push_back({name, cause.collections, cause.pause_ms});
  }
  std::ranges::stable_sort(figures.causes, std::greater(),
                           [](const Cause& cause) { return std::pair(cause.pause_ms, cause.collections); });
  figures.cycle_groups = std::move(cycles).by_total();
}

void add_waits(std::span<const Run> runs, Figures& figures) {
  std::vector<double> allocation;
  std::vector<double> relocation;
  for (const Run& run : runs) {
    for (const Stall& stall : run.stalls)
      (stall.relocation ? relocation : allocation).push_back(stall.duration_ms);
    if (run.assist_ms) figures.assist_ms = figures.assist_ms.value_or(0) + *run.assist_ms;
    if (run.safepoints.count > 0)
      figures.safepoints = figures.safepoints.value_or(Safepoints()) += run.safepoints;
  }
  if (std::ranges::count(figures.collectors, Collector::kZgc) == 0) return;
  figures.allocation_stalls = Durations(std::move(allocation));
  figures.relocation_stalls = Durations(std::move(relocation));
}

std::vector<Utilization> utilization_of(std::span<const Run> runs) {
  std::vector<Utilization> worst;
  for (const Run& run : runs) {
    std::vector<std::pair<double, double>> spans_ms;
    for (const Pause& pause : run.pauses) {
      if (pause.nested || !pause.start_s) continue;
      // Stamps are rounded, so pauses can seem to overlap.
      const double start = std::max(1000 * *pause.start_s, spans_ms.empty() ? 0 : spans_ms.back().second);
      spans_ms.emplace_back(start, start + pause.duration_ms);
    }
    for (std::size_t i = 0; i < kWindowsMs.size() && kWindowsMs[i] <= 1000 * run.elapsed_s().value_or(0);
         ++i) {
      if (i == worst.size()) worst.push_back({kWindowsMs[i], 1});
      worst[i].share = std::min(worst[i].share, 1 - most_stopped_ms(spans_ms, kWindowsMs[i]) / kWindowsMs[i]);
    }
  }
  return worst;
}

void add_throughput(std::span<const Run> runs, Figures& figures) {
  // An excerpt with one collection says nothing of the time between them.
  const auto has_intervals = [](const Run& run) { return run.from_start || run.cycle_count > 1; };
  if (!figures.stopped_ms || !figures.elapsed_s || !std::ranges::any_of(runs, has_intervals)) return;
  double logged_s = *figures.elapsed_s;
  for (const Run& run : runs) logged_s -= run.missing_s;
  if (logged_s <= 0) return;
  figures.throughput = std::max(0.0, 1 - *figures.stopped_ms / 1000 / logged_s);
  figures.utilization = utilization_of(runs);
}

std::optional<HeapAfter> heap_after_of(std::vector<Bytes> sizes) {
  if (sizes.empty()) return std::nullopt;
  const Bytes last = sizes.back();
  std::ranges::sort(sizes);
  return HeapAfter{sizes.front(), sizes[(sizes.size() - 1) / 2], sizes.back(), last};
}

std::optional<Bytes> promoted_in(const Run& run) {
  std::optional<Bytes> promoted;
  for (const Pause& pause : run.pauses) {
    const std::optional<Change>& old = pause.spaces.old;
    if (pause.kind != PauseKind::kYoung || !old) continue;
    promoted = promoted.value_or(0) + old->after - std::min(old->before, old->after);
  }
  return promoted;
}

/// The time in which `allocated` was.
std::optional<double> allocating_s(const Run& run) {
  if (run.heap.empty()) return run.elapsed_s();
  const std::optional<double> begin = run.from_start ? run.begin_s : run.heap.front().time_s;
  const std::optional<double> end = run.used_at_exit ? run.end_s : run.heap.back().time_s;
  return begin && end ? std::optional(*end - *begin - run.missing_s) : std::nullopt;
}

void add_heap(std::span<const Run> runs, Figures& figures) {
  std::vector<Bytes> after;
  std::vector<Bytes> after_full;
  for (const Run& run : runs) {
    for (const HeapSample& sample : run.heap) {
      if (sample.ends_collection) after.push_back(sample.used.after);
      figures.peak_used = std::max({figures.peak_used.value_or(0), sample.used.before, sample.used.after});
    }
    for (const Pause& pause : run.pauses) {
      if (pause.kind == PauseKind::kFull && pause.heap) after_full.push_back(pause.heap->after);
    }
    figures.max_heap = std::max(figures.max_heap, run.max_heap);
    if (const auto promoted = promoted_in(run)) figures.promoted = figures.promoted.value_or(0) + *promoted;
    figures.allocated_is_lower_bound |= run.allocated_is_lower_bound || !run.allocated;
    if (run.allocated) figures.allocated = figures.allocated.value_or(0) + *run.allocated;
  }
  figures.heap_after = heap_after_of(std::move(after));
  figures.heap_after_full = heap_after_of(std::move(after_full));
  const auto seconds =
      sum_of<double>(runs, [](const Run& run) { return run.allocated ? allocating_s(run) : 0; });
  if (figures.allocated && seconds > 0)
    figures.allocation_rate = static_cast<double>(*figures.allocated) / *seconds;
}

}  // namespace

Durations::Durations(std::vector<double> all_ms) : count(all_ms.size()) {
  if (all_ms.empty()) return;
  std::ranges::sort(all_ms);
  for (const double ms : all_ms) total_ms += ms;
  max_ms = all_ms.back();
  for (std::size_t i = 0; i < kPerMille.size(); ++i) {
    percentiles_ms[i] = all_ms[(count * kPerMille[i] + 999) / 1000 - 1];
  }
}

Figures figures_of(std::span<const Run> runs) {
  Figures figures;
  for (const Run& run : runs) {
    if (run.collector && std::ranges::count(figures.collectors, *run.collector) == 0) {
      figures.collectors.push_back(*run.collector);
    }
    figures.cycle_count += run.cycle_count;
    figures.unfinished += run.unfinished;
    figures.missing += run.missing;
  }
  // A process that logged only its banner does not make the others' time unknown.
  const auto is_timed = [](const Run& run) { return run.elapsed_s().has_value(); };
  if (std::ranges::any_of(runs, is_timed)) {
    figures.elapsed_s = sum_of<double>(
        runs, [&](const Run& run) { return is_timed(run) || run.cycle_count > 0 ? run.elapsed_s() : 0; });
  }
  add_pauses(runs, figures);
  add_causes(runs, figures);
  add_waits(runs, figures);
  add_throughput(runs, figures);
  add_heap(runs, figures);
  return figures;
}

}  // namespace heapwright::gclog
