#include "heapwright/report/comparison.hpp"

#include <array>

#include "heapwright/base/jobs.hpp"
#include "heapwright/sim/liveness/knowledge.hpp"

namespace heapwright::report {
namespace {

bool is_small(const heap::Summary& summary) { return summary.total.allocated.objects <= 1'000'000; }

}  // namespace

std::vector<std::string> usual_collectors(const heap::Summary& summary) {
  auto names = sweep::parse_collectors(is_small(summary) ? "all" : "mark-sweep,mark-compact,semispace");
  if (!summary.header.has(trace::kHasRequests)) std::erase(names, "sogc");  // It would be mark-compact again.
  return names;
}

std::vector<std::string> usual_curves(const heap::Summary& summary) {
  return sweep::parse_collectors(is_small(summary) ? "mark-sweep,mark-compact,semispace,generational"
                                                   : "mark-compact,semispace");
}

Comparison compare_collectors(const trace::Opener& open, const heap::Summary& summary,
                              std::span<const std::string> collectors, Bytes heap_bytes,
                              const Progress& progress, std::span<const std::string> curves) {
  Comparison comparison;
  if (summary.peak.live_bytes == 0) return comparison;
  // One list, so that the curves share their passes with the rest.
  std::vector<sweep::Run> runs = sweep::usual_curves(curves, summary.peak.live_bytes);
  const std::size_t curve_runs = runs.size();
  for (const std::string& collector : collectors) {
    runs.push_back({{.collector = collector,
                     .heap_bytes = heap_bytes,
                     .occupancy_map = true,
                     .max_listed_collections = 0}});
  }
  std::vector<std::string> names(collectors.begin(), collectors.end());
  names.insert(names.end(), curves.begin(), curves.end());
  const auto knowledge = sim::gather_knowledge(open, names);
  for (sweep::Run& run : runs) run.options.tuning.knowledge = knowledge;
  const sweep::Subject subject{open, {{sim::ObjectLayout::kTraced, sweep::census_of(summary)}}};
  const sweep::Resources resources = sweep::Resources::of_machine();
  const std::array<Job, 2> jobs{
      [&](const Progress& own) { sweep::execute(subject, runs, resources, own); },
      [&](const Progress& own) { comparison.needs = sim::heap_needs(open, summary.peak.live_bytes, own); }};
  run_jobs(jobs, resources.threads, progress);
  for (sweep::Run& run : std::span(runs).subspan(curve_runs))
    comparison.replays.push_back(std::move(run.result));
  runs.resize(curve_runs);
  comparison.curves = {.censuses = subject.censuses, .runs = std::move(runs)};
  return comparison;
}

}  // namespace heapwright::report
