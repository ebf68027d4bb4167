#include <fmt/core.h>

#include <barrier>
#include <set>
#include <thread>

#include "heapwright/sim/heap_search.hpp"
#include "heapwright/sweep/grid.hpp"
#include "heapwright/sweep/min_heap.hpp"
#include "heapwright/sweep/schedule.hpp"
#include "sim/random_scripts.hpp"

namespace heapwright::sweep {
namespace {

using sim::AllocatorKind;
using sim::Outcome;
using ::testing::ElementsAre;
using testing::Script;
// Plain `Run` would name a member of the test's class.
using Runs = std::vector<Run>;

constexpr auto kTraced = sim::ObjectLayout::kTraced;

Subject subject_of(const Script& script) {
  return {script.opener(), {{kTraced, take_census(script.opener())}}};
}

auto totals_of(const sim::Result& result) {
  return std::tie(result.collector, result.heap_bytes, result.settings, result.outcome, result.failure,
                  result.verified, result.ending, result.objects, result.allocated_bytes,
                  result.objects_at_end, result.bytes_at_end, result.totals);
}

auto facts_of(const sim::Collection& c) {
  return std::tie(c.scope.name, c.scope.full, c.scope.complete, c.scope.stall, c.cause, c.after_objects,
                  c.clock, c.bytes_before, c.live_objects, c.live_bytes, c.fragmentation, c.work, c.pause_ms);
}

void expect_same(const sim::Result& found, const sim::Result& replayed) {
  EXPECT_TRUE(totals_of(found) == totals_of(replayed));
  EXPECT_TRUE(std::ranges::equal(found.collections, replayed.collections, {}, facts_of, facts_of));
  EXPECT_TRUE(found.timeline == replayed.timeline);
  const auto cells = [](const auto& snapshot) { return std::tie(snapshot.clock, snapshot.percent); };
  EXPECT_TRUE(std::ranges::equal(found.occupancy.snapshots, replayed.occupancy.snapshots, {}, cells, cells));
}

Runs random_runs(Random& random, std::span<const std::string> collectors, Bytes peak, int count) {
  Runs runs;
  while (count-- > 0) {
    sim::Options options{.collector = collectors[random.below(collectors.size())],
                         .heap_bytes = peak * (90 + random.skewed_below(400)) / 100 + random.below(3),
                         .final_collection = random.percent(30),
                         .occupancy_map = random.percent(50)};
    if (options.collector == "semispace") options.heap_bytes += peak;
    if (random.percent(30)) options.watermark = (30 + random.below(71)) / 100.0;
    if (options.collector != "immix" && options.collector != "regions" && options.collector != "sogc" &&
        random.percent(60)) {
      options.tuning.allocator = static_cast<AllocatorKind>(random.below(4));
    }
    if (options.collector != "concurrent") options.tuning.order = static_cast<sim::Order>(random.below(3));
    if (options.collector == "mark-compact" && random.percent(10)) options.tuning.compact_above = 0.7;
    options.costs.mark = random.below(100) / 7.0;
    runs.push_back({options});
  }
  return runs;
}

TEST(Sweep, LifetimesGiveWhatAReplayDoes) {
  std::map<std::pair<sim::Method, Outcome>, int> seen;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Script script = seed % 2 == 0 ? testing::generated(seed) : testing::tangled(seed);
    const Subject subject = subject_of(script);
    Random random(seed);
    Runs runs = random_runs(random, parse_collectors("mark-sweep,mark-compact,semispace"),
                            subject.censuses.at(kTraced).peak_live_bytes, 40);
    execute(subject, runs, {.threads = 1 + seed % 3});
    for (const auto& run : runs) {
      SCOPED_TRACE(fmt::format("seed {}, {} in {}", seed, run.options.collector, run.options.heap_bytes));
      expect_same(run.result, sim::simulate(script.opener(), run.options));
      if (run.result.totals.collections() > 1) ++seen[{sim::method_of(run.options), run.result.outcome}];
    }
  }
  for (const sim::Method method : {sim::Method::kCompacting, sim::Method::kSweeping}) {
    EXPECT_GE((seen[{method, Outcome::kOk}]), 30);
    EXPECT_GE((seen[{method, Outcome::kOutOfMemory}]), 3);
  }
}

TEST(Sweep, SharedDecodingGivesWhatAReplayDoes) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Script script = testing::generated(seed);
    const Subject subject = subject_of(script);
    Random random(seed);
    Runs runs =
        random_runs(random, parse_collectors("all"), subject.censuses.at(kTraced).peak_live_bytes, 24);
    runs[0].options.verify = true;
    runs[1] = {
        {.collector = "generational", .heap_bytes = 40 * kKiB, .tuning = {.barrier = sim::Barrier::kNone}}};
    runs[2].cache_options = sim::CacheOptions{{{kKiB, 2}}};
    execute(subject, runs, {.threads = seed});
    for (const auto& run : runs) expect_same(run.result, sim::simulate(script.opener(), run.options));
    EXPECT_EQ(runs[1].result.outcome, Outcome::kVerifyFailed);

    sim::CacheModel cache(*runs[2].cache_options);
    sim::simulate(script.opener(), runs[2].options, no_progress, std::array<sim::Listener*, 1>{&cache});
    EXPECT_EQ(runs[2].cache.levels.at(0).program, cache.result().levels[0].program);
  }
}

TEST(Sweep, AFileCutShortEndsAsInAReplay) {
  Script script = testing::generated(1);
  while (script.trace.events.back().op == trace::Op::kDeath) script.trace.events.pop_back();
  script.make(8);
  script.trace.ending.complete = false;
  Runs runs{{{.collector = "semispace", .heap_bytes = kMiB, .final_collection = true}}};
  execute(subject_of(script), runs, {});
  expect_same(runs[0].result, sim::simulate(script.opener(), runs[0].options));
}

TEST(Sweep, EveryRankGetsEveryResult) {
  constexpr std::size_t kRanks = 3;
  const Script script = testing::generated(1);
  const Subject subject = subject_of(script);
  Random random(1);
  Runs alone = random_runs(random, parse_collectors("all"), subject.censuses.at(kTraced).peak_live_bytes, 20);
  std::vector<Runs> spread(kRanks, alone);
  execute(subject, alone, {});

  std::vector<std::string> parts(kRanks);
  std::barrier meeting(kRanks);
  {
    std::vector<std::jthread> threads;
    for (std::size_t rank = 0; rank < kRanks; ++rank) {
      const auto exchange = [&, rank](const std::string& part) {
        parts[rank] = part;
        meeting.arrive_and_wait();
        std::vector<std::string> all = parts;
        meeting.arrive_and_wait();
        return all;
      };
      threads.emplace_back([&, rank, exchange] {
        execute(subject, spread[rank], {.ranks = {rank, kRanks, exchange}});
      });
    }
  }
  for (std::size_t i = 0; i < alone.size(); ++i) {
    int found_by = 0;  // Only the rank that ran it has its timeline.
    for (const Runs& runs : spread) {
      EXPECT_TRUE(totals_of(runs[i].result) == totals_of(alone[i].result));
      found_by += runs[i].result.timeline.empty() ? 0 : 1;
    }
    EXPECT_EQ(found_by, 1);
  }
}

TEST(Schedule, KeepsThreadsBusyWithinTheMemory) {
  const Subject subject{{}, {{kTraced, {.allocated = {1'000'000, 32 * kMiB}, .peak_live_bytes = kMiB}}}};
  Runs runs;
  for (Bytes size = 1; size <= 40; ++size) {
    for (const char* name : {"semispace", "mark-sweep", "immix"}) runs.push_back({{name, size * kMiB}});
  }
  for (const Bytes memory : {kMiB, 300 * kMiB, 64 * kGiB}) {
    const Schedule plan = schedule(subject, runs, {.threads = 8, .memory = memory});
    EXPECT_EQ(plan.threads, memory == kMiB ? 1 : memory < kGiB ? 2 : 8);  // The largest run takes 122 MB.
    EXPECT_GE(plan.passes.size(), plan.threads);
    std::multiset<std::size_t> scheduled;
    std::set<const Pass*> with_semispace;
    for (const Pass& pass : plan.passes) {
      if (memory > kMiB) {
        EXPECT_LE(pass.memory * static_cast<double>(plan.threads), static_cast<double>(memory));
      }
      scheduled.insert(pass.runs.begin(), pass.runs.end());
      if (std::ranges::any_of(pass.runs, [](std::size_t run) { return run % 3 == 0; }))
        with_semispace.insert(&pass);
    }
    EXPECT_EQ(scheduled.size(), runs.size());
    EXPECT_EQ(std::set(scheduled.begin(), scheduled.end()).size(), runs.size());
    EXPECT_EQ(with_semispace.size(), 1);
  }
}

TEST(Grid, RangesRiseByEqualFactors) {
  std::vector<Bytes> sizes;
  for (const Size& size : parse_heaps("1x..8x:4, 500,1k..4k:3")) sizes.push_back(size.resolve(1000));
  EXPECT_THAT(sizes, ElementsAre(1000, 2000, 4000, 8000, 500, 1024, 2048, 4096));
}

TEST(HeapSearch, EndsOnAStepThatFitsAboveOneThatDoesNot) {
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    Random random(seed);
    const sim::HeapSearch search{1 + random.skewed_below(100'000), (1 + random.below(200)) / 1000.0,
                                 seed % 4 == 0};
    const Bytes safe = search.least * (1 + random.skewed_below(300));
    const auto tried = sim::search_heaps(search, [&](std::span<const Bytes> sizes, const Progress&) {
      std::vector<bool> enough;
      for (const Bytes size : sizes) enough.push_back(size >= safe || (size > safe / 2 && size % 3 == 0));
      return enough;
    });
    const MinHeap found{.trials = tried};
    Bytes last = search.least - 1;
    for (const auto& [size, enough] : tried) {
      if (search.exhaustive ? size <= 2 * found.heap_bytes().value() : size == found.heap_bytes().value()) {
        EXPECT_LE(size - last, std::max(1.0, search.precision * static_cast<double>(last))) << seed;
      }
      last = size;
    }
    EXPECT_GE(tried.begin()->first, search.least);
  }
}

TEST(HeapSearch, GivesUpAtTheLargestHeap) {
  const auto never = [](std::span<const Bytes> sizes, const Progress&) {
    return std::vector<bool>(sizes.size());
  };
  const MinHeap found{.trials = sim::search_heaps({}, never)};
  EXPECT_EQ(found.heap_bytes(), std::nullopt);
  EXPECT_EQ(found.failure_below(), Bytes{1} << 50);
}

TEST(MinHeap, KeepsWhatItGuarantees) {
  std::vector<sim::Options> all;
  for (const std::string& name : parse_collectors("all")) all.push_back({name});
  all.push_back({.collector = "generational", .tuning = {.nursery = 64 * kKiB}});
  for (const auto kind : {AllocatorKind::kNextFit, AllocatorKind::kBump, AllocatorKind::kSegregated}) {
    all.push_back({.collector = "mark-compact", .tuning = {.allocator = kind, .compact_above = 1}});
  }
  const Script script =
      testing::tangled(3);  // It has objects of no bytes, which the peak live size leaves out.
  int exact = 0;
  for (sim::Options options : all) {
    SCOPED_TRACE(options.collector);
    const MinHeap found = find_min_heap(script.opener(), {{options}, 0.05}, {.threads = 2});
    const auto outcome_in = [&](Bytes size) {
      options.heap_bytes = size;
      return sim::simulate(script.opener(), options).outcome;
    };
    const Bytes least = found.heap_bytes().value();
    EXPECT_EQ(outcome_in(least), Outcome::kOk);
    if (found.exact || found.failure_below()) {
      EXPECT_EQ(outcome_in(found.failure_below().value_or(least - 1)), Outcome::kOutOfMemory);
    }
    for (Bytes more = 1; found.exact && more < least; more *= 3)
      EXPECT_EQ(outcome_in(least + more), Outcome::kOk);
    exact += found.exact ? 1 : 0;
  }
  EXPECT_EQ(exact, 4);
}

TEST(MinHeap, ABumpPointerGoesBackToHolesAfterAnyCollection) {
  Script script;
  script.make(100);
  script.hold(script.make(100));
  script.make(200);
  script.hold(
      script.make(200));  // After a collection it passes over the first hole, and fills the heap's end.
  script.hold(script.make(100));  // The next collection frees nothing, but that hole is there.
  script.add_deaths();
  const sim::Tuning bump{.allocator = AllocatorKind::kBump, .compact_above = 1};
  EXPECT_EQ(script.run({"mark-compact", 400, bump}).outcome, Outcome::kOk);
}

}  // namespace
}  // namespace heapwright::sweep
