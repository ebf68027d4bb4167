#include "heapwright/report/comparison.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "heapwright/base/jobs.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::report {
namespace {

/// How many replays to run at once: one for each core, if they fit in half of the machine's memory.
std::size_t replays_at_once(const heap::Volume& allocated, Bytes heap_bytes) {
  // A replay keeps a record, with its slots and index entry, for every object in a heap that is full.
  constexpr double kBytesPerObject = 128;
  const double held = std::min(1.0, static_cast<double>(heap_bytes) / static_cast<double>(allocated.bytes));
  const double replay = kBytesPerObject * held * static_cast<double>(allocated.objects);
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const double cores = std::thread::hardware_concurrency();
  return static_cast<std::size_t>(std::max(1.0, std::min(cores, memory / 2 / replay)));
}

}  // namespace

Comparison compare_collectors(const trace::Opener& open, const heap::Summary& summary,
                              std::span<const std::string> collectors, Bytes heap_bytes,
                              const Progress& progress) {
  Comparison comparison;
  if (summary.peak.live_bytes == 0) return comparison;
  comparison.replays.resize(collectors.size());
  std::vector<Job> jobs;
  jobs.emplace_back(
      [&](const Progress& own) { comparison.needs = sim::heap_needs(open, summary.peak.live_bytes, own); });
  for (std::size_t i = 0; i < collectors.size(); ++i) {
    const sim::Options options{.collector = collectors[i],
                               .heap_bytes = heap_bytes,
                               .occupancy_map = true,
                               .max_listed_collections = 0};
    jobs.emplace_back(
        [&, i, options](const Progress& own) { comparison.replays[i] = sim::simulate(open, options, own); });
  }
  run_jobs(jobs, replays_at_once(summary.total.allocated, heap_bytes), progress);
  return comparison;
}

}  // namespace heapwright::report
