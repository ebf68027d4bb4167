#include "heapwright/sweep/execute.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <list>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/base/jobs.hpp"
#include "heapwright/base/message.hpp"
#include "heapwright/base/version.hpp"
#include "heapwright/sim/simulate.hpp"
#include "heapwright/sweep/schedule.hpp"

namespace heapwright::sweep {
namespace {

void run_pass(const Subject& subject, const Pass& pass, std::span<Run> runs, const Progress& progress) {
  std::list<sim::CacheModel> caches;
  std::vector<sim::Run> together;
  for (const std::size_t index : pass.runs) {
    together.push_back({runs[index].options});
    if (const auto& cache = runs[index].cache_options)
      together.back().listeners = {&caches.emplace_back(*cache)};
  }
  std::vector<sim::Result> results =
      sim::simulate_together(sim::with_layout(subject.open, pass.layout), together, progress);
  auto cache = caches.begin();
  for (std::size_t i = 0; i < results.size(); ++i) {
    Run& run = runs[pass.runs[i]];
    run.result = std::move(results[i]);
    if (run.cache_options) run.cache = (cache++)->result();
  }
}

// Ranks run one version on one kind of machine, so plain structs travel as their bytes.
template <typename Plain>
std::string bytes_of(const Plain& value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Plain)>>(value);
  return {bytes.begin(), bytes.end()};
}

template <typename Plain>
Plain from_bytes(std::string_view text) {
  std::array<char, sizeof(Plain)> bytes{};
  text.copy(bytes.data(), bytes.size());
  return std::bit_cast<Plain>(bytes);
}

/// What one rank tells the others of a run.
struct Found {
  std::size_t index = 0;
  sim::Result result;
  std::string totals;
  Bytes cache_line_size = 0;
  Bytes cache_merge_span = 0;
  std::vector<std::string> cache_levels;
};

void members(auto& visit, Like<Found> auto& found) {
  visit(1, found.index);
  visit(2, found.result.settings);
  visit(3, found.result.outcome);
  visit(4, found.result.failure);
  visit(5, found.result.verified);
  visit(6, found.result.objects);
  visit(7, found.result.allocated_bytes);
  visit(8, found.result.objects_at_end);
  visit(9, found.result.bytes_at_end);
  visit(10, found.totals);
  visit(11, found.cache_line_size);
  visit(12, found.cache_merge_span);
  visit(13, found.cache_levels);
}

struct Findings {
  std::vector<Found> runs;
};

void members(auto& visit, Like<Findings> auto& findings) { visit(1, findings.runs); }

Found found_in(const Run& run, std::size_t index) {
  Found found{index, run.result, bytes_of(run.result.totals), run.cache.line_size, run.cache.merge_span};
  for (const sim::CacheLevelResult& level : run.cache.levels) found.cache_levels.push_back(bytes_of(level));
  return found;
}

void adopt(Run& run, Found found, const Census& census) {
  run.result = std::move(found.result);
  run.result.collector = run.options.collector;
  run.result.heap_bytes = run.options.heap_bytes;
  run.result.costs = run.options.costs;
  run.result.totals = from_bytes<sim::Totals>(found.totals);
  if (run.result.outcome == sim::Outcome::kOk) run.result.ending = census.ending;
  run.cache = {.line_size = found.cache_line_size, .merge_span = found.cache_merge_span};
  for (const std::string& level : found.cache_levels)
    run.cache.levels.push_back(from_bytes<sim::CacheLevelResult>(level));
}

/// A rank with another copy of the trace, or other flags, would put wrong figures in the table.
void check_agreement(const Subject& subject, std::span<const Run> runs, const Ranks& ranks) {
  std::string job(version());
  for (const auto& [layout, census] : subject.censuses) {
    job += fmt::format(" {} {} {} {}", census.allocated.objects, census.allocated.bytes, census.slots,
                       census.peak_live_bytes);
  }
  for (const Run& run : runs) {
    const sim::Options& options = run.options;
    job += fmt::format(" {} {} {} {} {} {} {} {} {}", options.collector, options.heap_bytes, raw(run.layout),
                       options.watermark.value_or(0), options.final_collection, options.verify,
                       options.replay, run.cache_options.has_value(), bytes_of(options.costs));
    for (const auto& [flag, value] : sim::settings_of(options).finish()) job += flag + value;
  }
  const std::vector<std::string> jobs = ranks.exchange(std::to_string(std::hash<std::string>()(job)));
  const auto other =
      std::ranges::find_if(jobs, [&](const std::string& hash) { return hash != jobs.front(); });
  if (other != jobs.end()) {
    fail("rank {} has another trace, other flags or another version than rank 0", other - jobs.begin());
  }
}

void share_results(const Subject& subject, std::span<Run> runs, const Schedule& own, const Ranks& ranks) {
  Findings findings;
  for (const Pass& pass : own.passes) {
    for (const std::size_t index : pass.runs) findings.runs.push_back(found_in(runs[index], index));
  }
  const std::vector<std::string> parts = ranks.exchange(message::encode(findings));
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    if (rank == ranks.index) continue;
    for (Found& found : message::decode<Findings>(parts[rank]).runs) {
      Run& run = runs[found.index];
      adopt(run, std::move(found), subject.censuses.at(run.layout));
    }
  }
}

}  // namespace

Resources Resources::of_machine(std::size_t sharers) {
  std::size_t threads = std::thread::hardware_concurrency() / sharers;
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    threads = std::min<std::size_t>(threads, CPU_COUNT(&allowed));
  }
  auto memory = static_cast<Bytes>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (Bytes container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    memory = std::min(memory, container);
  return {.threads = std::max<std::size_t>(threads, 1), .memory = memory / 2 / sharers};
}

void execute(const Subject& subject, std::span<Run> runs, const Resources& resources,
             const Progress& progress) {
  const Ranks& ranks = resources.ranks;
  if (ranks.count > 1) check_agreement(subject, runs, ranks);
  for (Run& run : runs) {
    // A file that is cut short may lack the deaths that follow its last allocation.
    if (run.options.final_collection && !subject.censuses.at(run.layout).ending.complete)
      run.options.replay = true;
  }
  const Schedule own = schedule(subject, runs, resources);
  std::vector<Job> jobs;
  for (const Pass& pass : own.passes) {
    jobs.emplace_back([&](const Progress& part) { run_pass(subject, pass, runs, part); });
  }
  run_jobs(jobs, own.threads, progress);
  if (ranks.count > 1) share_results(subject, runs, own, ranks);
}

}  // namespace heapwright::sweep
