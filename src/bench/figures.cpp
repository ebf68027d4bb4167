#include "heapwright/bench/figures.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/gclog/figures.hpp"

namespace heapwright::bench {
namespace {

/// Collections of one kind.
struct Tally {
  double count = 0;
  double total_ms = 0;

  void add(double ms) {
    ++count;
    total_ms += ms;
  }
};

struct Tallies {
  Tally minor;
  Tally full;
  Tally concurrent;
  bool has_every_length = true;
};

/// The whole lines of the timed iteration, after those in which HotSpot describes its heap.
std::vector<gclog::Run> read_timed_log(const Observation& seen, std::string_view output) {
  const auto line_start = [&](std::size_t offset) { return output.substr(0, offset).rfind('\n') + 1; };
  const std::size_t begin = line_start(seen.output_at_begin);
  File log = memory_file();
  if (output.find("[gc,init") < seen.output_at_start) {
    log.write(output.substr(0, line_start(std::min<std::size_t>(output.find("GC("), seen.output_at_start))));
  }
  log.write(output.substr(begin, line_start(seen.output_at_end) - begin));
  try {
    return gclog::read_logs(std::array{std::filesystem::path(shared_name(log))});
  } catch (const Error&) {
    return {};  // Go and V8 print nothing until they collect.
  }
}

void add_logged_collections(const gclog::Run& run, Invocation& invocation, Tallies& tallies) {
  const gclog::Pause* nested = nullptr;
  for (const gclog::Pause& pause : run.pauses) {
    const bool is_minor = pause.kind == gclog::PauseKind::kYoung || pause.kind == gclog::PauseKind::kMixed;
    const double own_ms = pause.duration_ms - (nested != nullptr ? nested->duration_ms : 0);
    if (pause.is_collection()) (is_minor ? tallies.minor : tallies.full).add(own_ms);
    if (!pause.nested) {
      invocation.pauses.push_back({1000 * pause.start_s.value_or(0), pause.duration_ms,
                                   std::string(name_of(nested != nullptr ? nested->kind : pause.kind))});
    }
    nested = pause.nested ? &pause : nullptr;
  }
  for (const gclog::ConcurrentCycle& cycle : run.concurrent_cycles) {
    if (cycle.name == "Concurrent Undo Cycle") continue;                         // G1 called it off.
    if (!cycle.duration_ms && &cycle == run.concurrent_cycles.data()) continue;  // It began earlier.
    const bool is_minor = cycle.name == "Minor Collection" || cycle.name == "Young Cycle";
    (is_minor ? tallies.minor : tallies.concurrent).add(cycle.duration_ms.value_or(0));
    tallies.has_every_length &= cycle.duration_ms.has_value();
  }
}

void add_log(Invocation& invocation, const Harness& harness, const Observation& seen, std::string_view output,
             Tallies& tallies) {
  const std::vector<gclog::Run> runs = read_timed_log(seen, output);
  for (const gclog::Run& run : runs) add_logged_collections(run, invocation, tallies);
  const gclog::Figures logged = gclog::figures_of(runs);
  Figures& figures = invocation.figures;
  if (logged.allocation_stalls) {
    figures[kStallCount] = logged.allocation_stalls->count;
    figures[kStallTotal] = logged.allocation_stalls->total_ms;
  }
  figures[kAssist] = logged.assist_ms;
  if (logged.heap_after) figures[kHeapAfter] = logged.heap_after->median;
  if (logged.promoted) figures[kPromoted] = *logged.promoted;

  // What a runtime logs when it happens did not happen if it is not logged.
  const auto is = [&](std::string_view runtime) { return harness.runtime == runtime; };
  if (is("go") || is("node")) figures[kAssist] = logged.assist_ms.value_or(0);
  if (is("java-serial") || is("java-parallel") || is("java-g1"))
    figures[kPromoted] = logged.promoted.value_or(0);

  // Before JDK 20, no counter of G1's has its remarks and cleanups.
  if (is("java-g1") && std::ranges::count(seen.counters, "G1 Concurrent GC") == 0 && figures[kPauseCounter]) {
    for (const Pause& pause : invocation.pauses) {
      if (pause.kind == "remark" || pause.kind == "cleanup") *figures[kPauseCounter] += pause.duration_ms;
    }
  }
  // The probe's guard stops such a run early, but needs Go 1.21.
  if (harness.enforcer == Enforcer::kLiveBytes && logged.heap_after &&
      logged.heap_after->most > invocation.setup.heap) {
    invocation.outcome = Outcome::kOutOfMemory;
    invocation.failure = fmt::format("out of memory: {} were live", format_bytes(logged.heap_after->most));
  }
}

void add_pause_figures(Invocation& invocation) {
  std::vector<Pause>& pauses = invocation.pauses;
  std::ranges::stable_sort(pauses, {}, &Pause::start_ms);
  const double origin = pauses.empty() ? 0 : pauses.front().start_ms;
  double total = 0;
  double longest = 0;
  for (Pause& pause : pauses) {
    pause.start_ms -= origin;
    total += pause.duration_ms;
    longest = std::max(longest, pause.duration_ms);
  }
  Figures& figures = invocation.figures;
  figures[kPauseCount] = pauses.size();
  figures[kPauseTotal] = total;
  figures[kPauseMax] = longest;
  for (const auto& [measure, window_ms] : {std::pair(kMmu10, 10.0), {kMmu100, 100.0}, {kMmu1000, 1000.0}}) {
    if (figures[kWall] >= window_ms / 1000) figures[measure] = mutator_utilization(pauses, window_ms);
  }
}

void add_latencies(Invocation& invocation, std::vector<Event> events) {
  if (events.empty()) return;
  const auto add = [&](const std::vector<double>& sorted, Histogram& histogram, std::size_t measure) {
    for (const double ms : sorted) histogram.add(ms);
    for (const double share : {0.5, 0.99, 0.999, 0.9999, 1.0}) {
      invocation.figures[measure++] = percentile(sorted, share);
    }
  };
  const Latencies latencies = latencies_of(std::move(events));
  add(latencies.simple_ms, invocation.latency, kLatency50);
  add(latencies.metered_ms, invocation.metered, kMetered50);
}

}  // namespace

void add_figures(Invocation& invocation, const Harness& harness, Observation seen, std::string_view output,
                 std::vector<Event> events) {
  Figures& figures = invocation.figures = seen.figures;
  Tallies tallies;
  for (const double ms : seen.cycles_ms) tallies.concurrent.add(ms);
  for (const Pause& pause : seen.pauses) {
    if (pause.kind != "other") (pause.kind == "young" ? tallies.minor : tallies.full).add(pause.duration_ms);
  }
  invocation.pauses = std::move(seen.pauses);
  if (harness.prints_log()) add_log(invocation, harness, seen, output, tallies);
  add_pause_figures(invocation);
  add_latencies(invocation, std::move(events));

  const auto& [minor, full, concurrent, has_every_length] = tallies;
  figures[kMinorCollections] = minor.count;
  figures[kFullCollections] = full.count;
  figures[kConcurrentCycles] = concurrent.count;
  figures[kCollections] = minor.count + full.count + concurrent.count;
  if (has_every_length) figures[kGcTime] = minor.total_ms + full.total_ms + concurrent.total_ms;
  if (harness.collects_inline) figures[kGcCpu] = figures[kGcCpu].value_or(0) + *figures[kPauseTotal] / 1000;
  const auto divide = [&](Measure quotient, Measure dividend, Measure divisor) {
    if (figures[dividend] && figures[divisor] > 0) figures[quotient] = *figures[dividend] / *figures[divisor];
  };
  divide(kCpuLoad, kCpu, kWall);
  divide(kPromotedShare, kPromoted, kAllocated);
  divide(kMinorShare, kMinorCollections, kCollections);
  divide(kCollectionMean, kGcTime, kCollections);
  divide(kStallsPerCollection, kStallCount, kCollections);
}

}  // namespace heapwright::bench
