#include <gmock/gmock.h>

#include <cmath>

#include "heapwright/base/random.hpp"
#include "heapwright/bench/changes.hpp"
#include "heapwright/bench/claims.hpp"
#include "heapwright/bench/figures.hpp"
#include "heapwright/bench/schedule.hpp"

namespace heapwright::bench {
namespace {

double bench_uniform(Random& random) { return (random.below(1'000'000) + 0.5) / 1e6; }

double bench_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(bench_uniform(random)));
  return radius * std::cos(2 * M_PI * bench_uniform(random));
}

/// A study made up run by run.
struct MadeUpStudy {
  Records records{.plans = {Plan()}};

  void add(const std::string& workload, const std::string& runtime, Bytes heap_mb,
           const std::vector<double>& walls_s, double pause_ms = 0, const std::string& language = "java") {
    Plan& plan = records.plans[0];
    plan.method.runs = static_cast<unsigned>(walls_s.size());
    if (std::ranges::count(plan.workloads, workload, &Workload::name) == 0)
      plan.workloads.push_back({workload});
    if (std::ranges::count(plan.runtimes, runtime, &Configuration::name) == 0) {
      plan.runtimes.push_back({.name = runtime, .language = language});
    }
    plan.cells.push_back({{workload, runtime}, {heap_mb * kMiB}, "1x", "1x"});
    for (unsigned round = 0; round < walls_s.size(); ++round) {
      Invocation run{.setup = {.workload = workload, .runtime = runtime, .heap = heap_mb * kMiB},
                     .round = round};
      run.outcome = walls_s[round] > 0 ? Outcome::kOk : Outcome::kTimeout;
      run.figures[kWall] = walls_s[round];
      run.figures[kPauseTotal] = pause_ms;
      records.add(run);
    }
  }
};

TEST(BenchStatistics, StudentsTIsThatOfTheTables) {
  for (const auto& [freedom, t] :
       {std::pair(1, 12.706), {2, 4.303}, {4, 2.776}, {9, 2.262}, {30, 2.042}, {1000, 1.962}}) {
    EXPECT_NEAR(t_95(freedom), t, 6e-4) << freedom;
  }
  EXPECT_NEAR(t_tails(1, 1), 0.5, 1e-12);  // Cauchy's distribution.
  EXPECT_EQ(t_tails(0, 5), 1);
}

TEST(BenchStatistics, IntervalsAreThoseWorkedOutByHand) {
  // A mean of 3 and a variance of 2.5.
  const Mean five(std::vector<double>{1, 2, 3, 4, 5});
  EXPECT_NEAR(*five.estimate().high, 3 + 2.776 * std::sqrt(2.5 / 5), 1e-3);
  // Two samples of one size and variance have 2n - 2 degrees of freedom.
  Mean difference(std::vector<double>{11, 12, 13, 14, 15});
  difference.add(five, -1);
  EXPECT_NEAR(*difference.estimate().low, 10 - 2.306, 1e-3);
  EXPECT_FALSE(Mean(std::vector{1.0}).estimate().low);
}

TEST(BenchStatistics, ARuntimeAgainstItselfSeldomDiffersAnywhereInAStudy) {
  Random random(1);
  const auto count_differences = [&](double true_ratio) {
    MadeUpStudy study;
    for (Bytes heap = 1; heap <= 12; ++heap) {
      std::vector<double> one;
      std::vector<double> other;
      for (int round = 0; round < 5; ++round) {
        const double drift = 1 + bench_uniform(random);
        one.push_back(drift * std::exp(0.05 * bench_normal(random)));
        other.push_back(true_ratio * drift * std::exp(0.05 * bench_normal(random)));
      }
      study.add("w", "a", heap, one);
      study.add("w", "a#2", heap, other);
    }
    return std::ranges::count_if(Summary(study.records).results, [](const Result& result) {
      return result.wall_ratio && result.wall_ratio->verdict != Verdict::kNoise;
    });
  };
  int misled = 0;
  for (int study = 0; study < 100; ++study) misled += count_differences(1) > 0 ? 1 : 0;
  EXPECT_LE(misled, 5);  // Twelve separate intervals would mislead 46 times.
  EXPECT_GE(count_differences(1.3), 11) << "a drift of up to 2x hides a real difference";
}

TEST(BenchLatency, ArrivalsAreWhereTheSmoothedCountSaysSo) {
  Random random(2);
  std::vector<double> starts{0};
  while (starts.size() < 400)
    starts.push_back(starts.back() + (random.percent(2) ? 70 : bench_uniform(random)));
  const double window = 40;
  const std::vector<double> arrivals = smoothed_arrivals(starts, window);
  const auto arrived_by = [&](double time) {
    const auto share = [&](double start) { return std::clamp((time - start) / window + 0.5, 0.0, 1.0); };
    double count = 0;
    for (const double start : starts) {
      count += share(start);
      if (start != starts.front()) count += share(-start) - 1;
      if (start != starts.back()) count += share(2 * starts.back() - start);
    }
    return count;
  };
  for (std::size_t i = 0; i < starts.size(); ++i) {
    ASSERT_NEAR(arrived_by(arrivals[i]), static_cast<double>(i) + 0.5, 1e-6) << i;
  }
}

TEST(BenchLatency, APauseMakesAQueueButDriftAndAStragglerDoNot) {
  const auto served = [](const std::function<double(int)>& service_ms) {
    std::vector<Event> events;
    for (double now = 0; events.size() < 10'000; now = events.back().end_ns) {
      events.push_back({now, now + 1e6 * service_ms(static_cast<int>(events.size()))});
    }
    return events;
  };
  const auto over_5_ms = [](const std::vector<double>& all) {
    return std::ranges::count_if(all, [](double ms) { return ms > 5; });
  };
  const Latencies paused = latencies_of(served([](int i) { return i == 5000 ? 40 : 0.1; }));
  EXPECT_EQ(over_5_ms(paused.simple_ms), 1);
  EXPECT_GT(over_5_ms(paused.metered_ms), 100);

  // Smoothed over the whole run, this would queue for 125 ms.
  EXPECT_LT(latencies_of(served([](int i) { return 0.2 - i * 1e-5; })).metered_ms.back(), 2);
  std::vector<Event> straggling = served([](int) { return 0.1; });
  straggling.push_back({60e9, 60e9 + 1e5});
  EXPECT_EQ(over_5_ms(latencies_of(straggling).metered_ms), 0);
}

TEST(BenchLatency, PercentilesAreByNearestRank) {
  std::vector<double> values;
  Histogram histogram;
  for (int ms = 1; ms <= 1000; ++ms) histogram.add(values.emplace_back(ms));
  for (const auto& [share, ms] : {std::pair(0.0, 1), {0.5, 500}, {0.99, 990}, {0.9999, 1000}}) {
    EXPECT_EQ(percentile(values, share), ms);
    EXPECT_NEAR(histogram.percentile_ms(share), ms, 0.011 * ms);
  }
}

TEST(BenchFigures, OnlyTheTimedPartOfALogCounts) {
  const std::string before =
      "[1000ns][info][gc] Using G1\n"
      "[2000ns][info][gc,init] Heap Region Size: 1M\n"
      "[90000000ns][info][gc] GC(0) Pause Full (System.gc()) 9M->1M(64M) 50.000ms\n";
  const std::string timed =
      "[104000000ns][info][gc,heap] GC(1) Old regions: 1->3\n"
      "[104000000ns][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 30M->4M(64M) 4.000ms\n"
      "[109000000ns][info][gc] GC(2) Pause Remark 9M->9M(64M) 2.000ms\n"
      "[120000000ns][info][gc] GC(2) Concurrent Mark Cycle 15.000ms\n";
  const std::string after =
      "[190000000ns][info][gc] GC(3) Pause Full (Allocation Failure) 9M->1M(64M) 50.000ms\n";
  Observation seen{.output_at_start = before.size(),
                   .output_at_begin = before.size(),
                   .output_at_end = before.size() + timed.size() + after.size() - 1};
  seen.figures[kWall] = 0.05;
  Invocation run;
  add_figures(run, *find_harness("java-g1"), seen, before + timed + after, {});
  const Figures& figures = run.figures;
  EXPECT_EQ(figures[kPauseTotal], 6);
  EXPECT_EQ(figures[kMinorCollections], 1);
  EXPECT_EQ(figures[kFullCollections], 0);
  EXPECT_EQ(figures[kConcurrentCycles], 1);
  EXPECT_EQ(figures[kPromoted], 2 * kMiB);
  EXPECT_NEAR(*figures[kMmu10], 0.4, 1e-9);
  EXPECT_FALSE(figures[kMmu100] || figures[kStallCount] || figures[kLatency50]);
}

TEST(BenchFigures, ACycleThatBeganBeforeTheTimedPartDoesNotCount) {
  const std::string before = "[1000000ns][info][gc,start] GC(1) Garbage Collection (Warmup)\n";
  const std::string timed =
      "[5000000ns][info][gc] GC(1) Garbage Collection (Warmup) 8M(25%)->4M(12%)\n"
      "[10000000ns][info][gc,start] GC(2) Garbage Collection (Allocation Rate)\n"
      "[17000000ns][info][gc] GC(2) Garbage Collection (Allocation Rate) 16M(50%)->4M(12%)\n";
  const Observation seen{.output_at_begin = before.size(), .output_at_end = before.size() + timed.size()};
  Invocation run;
  add_figures(run, *find_harness("java-zgc"), seen, before + timed, {});
  EXPECT_EQ(run.figures[kCollections], 1);
  EXPECT_NEAR(run.figures[kGcTime].value_or(0), 7, 1e-6);
}

TEST(BenchMinimum, BisectionFindsTheGreatestNeedAndCountsThrashingAsFailure) {
  const auto trial = [](const bench::Setup& setup, unsigned round, double /*timeout_s*/) {
    const Bytes mb = setup.heap / kMiB;
    const std::map<std::string, bool> fits{{"small", mb >= 21},
                                           {"thrashing", true},
                                           {"smaller", mb >= 9},
                                           {"lucky", mb >= (round == 0 ? 130 : 150)},
                                           {"huge", mb >= 3000}};
    Invocation run{.outcome = setup.runtime == "broken" ? Outcome::kCrash
                              : fits.at(setup.runtime)  ? Outcome::kOk
                                                        : Outcome::kOutOfMemory};
    run.figures[kWall] = setup.runtime == "thrashing" && mb < 101 ? 5.5 : 1;
    return run;
  };
  std::vector<bench::Setup> contenders;
  for (const char* name : {"small", "broken", "thrashing", "smaller", "lucky", "huge"})
    contenders.push_back({"w", name});
  const Minimum minimum = find_minimum(contenders, {}, 8 * kGiB, trial);
  for (const auto& [index, need_mb] : {std::pair(0, 21.0), {2, 101}, {4, 150}, {5, 3000}}) {
    const double found_mb = static_cast<double>(*minimum.shares[index].bytes) / kMiB;
    EXPECT_TRUE(need_mb <= found_mb && found_mb <= 1.06 * need_mb + 2) << found_mb << " for " << need_mb;
  }
  EXPECT_EQ(minimum.shares[1].outcome, Outcome::kCrash);
  EXPECT_TRUE(minimum.shares[3].is_upper_bound);
  EXPECT_EQ(minimum.bytes(), minimum.shares[5].bytes);
  EXPECT_FALSE(find_minimum({contenders[5]}, {}, 2 * kGiB, trial).bytes());
}

TEST(BenchSummary, OverheadIsOverTheLeastDistilledTimeOfOneCompiler) {
  MadeUpStudy study;
  study.add("w", "serial", 8, {3, 3}, 1000);
  study.add("w", "serial", 64, {1.5, 1.5}, 500);
  study.add("w", "zgc", 64, {1.25, 1.25}, 0);
  study.add("w", "go", 64, {4, 4}, 2000, "go");
  study.add("w", "g1", 64, {0.1, 0});  // A lucky run of a cell that fails is no baseline.
  const Summary summary(study.records);
  for (const auto& [index, overhead] : {std::pair(0, 3.0), {1, 1.5}, {2, 1.25}, {3, 2}}) {
    EXPECT_DOUBLE_EQ(summary.results[index].means[kWallOverhead]->value, overhead);
  }
  EXPECT_EQ(summary.results[4].outcome, Outcome::kTimeout);
  EXPECT_FALSE(summary.results[4].wall_ratio);
  EXPECT_FALSE(summary.results[0].means[kCpuOverhead]);
}

TEST(BenchClaims, AClaimIsJudgedOnTheGeometricMeanOfItsCells) {
  MadeUpStudy study;
  study.add("list", "a", 8, {2, 4.04, 2});
  study.add("array", "a", 8, {1, 2, 1.01});
  study.add("list", "a", 16, {8, 8, 8});
  study.add("array", "a", 16, {1, 1, 1});
  study.add("list", "a", 32, {0, 0, 0});
  study.add("array", "a", 32, {1, 1, 1});
  study.add("list", "b", 8, {0.5, 0.5, 0.5});
  study.add("array", "b", 8, {1, 1, 1});
  study.add("list", "c", 8, {1, 2, 1.5});
  study.add("array", "c", 8, {1.5, 1, 1.5});
  study.records.sessions.push_back({.machine = {.cores = 2}, .workloads = {"list"}});
  std::vector<Claim>& claims = study.records.plans[0].claims;
  claims.assign(4, {.measure = "wall_s",
                    .of = {{"workload", {"list"}}},
                    .over = {{"workload", {"array"}}},
                    .expect = Claim::Expect::kAbove});
  claims[1].relative_to = "b";
  claims[2].needs_cores = 4;
  claims[3].of["heap"] = {"9m"};
  const Summary summary(study.records);
  const std::vector<Finding> findings = test_claims(summary);
  ASSERT_EQ(findings.size(), 9);
  using enum Finding::Verdict;
  EXPECT_NEAR(findings[0].estimate->value, 4, 1e-9);
  EXPECT_EQ(std::pair(findings[0].cells, findings[0].left_out), std::pair(2UL, 1UL));
  EXPECT_NEAR(findings[3].estimate->value, 2 / 0.5, 1e-9);
  for (const auto& [index, verdict] :
       {std::pair(0, kHolds), {1, kFails}, {2, kNoise}, {5, kTooFewCores}, {8, kUnmeasured}}) {
    EXPECT_EQ(findings[index].verdict, verdict) << index;
  }
}

TEST(BenchClaims, CellsWithOneDivisorShareItsError) {
  MadeUpStudy study;
  study.add("w", "a", 16, {0.8, 1.1, 0.85, 1});
  for (const Bytes heap : {32, 48, 64, 80}) study.add("w", "a", heap, {1, 1, 1, 1});
  study.records.plans[0].claims.push_back({.measure = "wall_s", .over = {{"heap", {"16m"}}}});
  const Summary summary(study.records);
  const Estimate estimate = *test_claims(summary).at(0).estimate;
  // The logarithms have a mean of 0.0726 and a standard error of 0.0731, and t is 3.182.
  EXPECT_NEAR(*estimate.low, 0.852, 0.002);
  EXPECT_NEAR(*estimate.high, 1.357, 0.002);
}

TEST(BenchClaims, ACellWithAZeroInAnyRunIsLeftOut) {
  MadeUpStudy study;
  study.add("w", "a", 8, {1, 1, 1}, 5);
  study.add("w", "b", 8, {1, 1, 1}, 5);
  study.records.invocations.begin()->second.figures[kPauseTotal] = 0;
  study.records.plans[0].claims.push_back({.measure = "pause_total_ms", .over = {{"runtime", {"a"}}}});
  const Summary summary(study.records);
  const Finding finding = test_claims(summary).at(0);
  EXPECT_EQ(std::pair(finding.cells, finding.left_out), std::pair(0UL, 1UL));
}

TEST(BenchChanges, OnlyWhatStandsOutOfTheNoiseIsAChange) {
  MadeUpStudy before;
  MadeUpStudy after;
  before.add("w", "a", 8, {2, 2.02, 1.98});
  before.add("w", "a", 16, {1, 1.3, 0.8});
  after.add("w", "a", 32, {1, 1, 1});
  after.add("w", "a", 16, {1.1, 1.4, 0.9});
  after.add("w", "a", 8, {1, 1.01, 0.99});
  const Summary old_summary(before.records);
  const Summary new_summary(after.records);
  const Changes changes = compare(old_summary, new_summary);
  ASSERT_EQ(changes.cells.size(), 2);
  EXPECT_EQ(changes.cells[0].ratios[0]->verdict, Verdict::kNoise);
  EXPECT_EQ(changes.cells[1].ratios[0]->verdict, Verdict::kLower);
  EXPECT_NEAR(changes.cells[1].ratios[0]->estimate.value, 0.5, 1e-9);
}

TEST(BenchSchedule, WhatIsComparedSharesAHostAndStaysThere) {
  MadeUpStudy study;
  for (const char* workload : {"list", "array", "tree"}) study.add(workload, "a", 8, {1});
  Plan& plan = study.records.plans[0];
  plan.claims.push_back({.of = {{"workload", {"list"}}}, .over = {{"workload", {"array"}}}});
  const std::vector<Machine> hosts{{"one", "x", 2}, {"two", "x", 2}};
  using Hands = std::vector<std::vector<std::string>>;
  EXPECT_EQ(deal_workloads(plan, study.records, hosts), (Hands{{"array", "list"}, {"tree"}}));
  study.records.sessions.push_back({.machine = hosts[1], .workloads = {"list"}});
  EXPECT_EQ(deal_workloads(plan, study.records, hosts), (Hands{{"tree"}, {"array", "list"}}));
  EXPECT_ANY_THROW(deal_workloads(plan, study.records, {{"two", "x", 8}}));
}

TEST(BenchSchedule, EachRoundTakesEveryCellOnceInAnotherOrder) {
  MadeUpStudy study;
  for (Bytes heap = 1; heap <= 8; ++heap) study.add("w", "a", heap, {1});
  const auto first = order_of_round(study.records.plans[0], {"w"}, 0);
  const auto second = order_of_round(study.records.plans[0], {"w"}, 1);
  EXPECT_NE(first, second);
  EXPECT_TRUE(std::ranges::is_permutation(first, std::vector<std::size_t>{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_TRUE(std::ranges::is_permutation(first, second));
}

}  // namespace
}  // namespace heapwright::bench
