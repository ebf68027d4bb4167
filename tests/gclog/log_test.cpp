#include "heapwright/gclog/log.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "heapwright/gclog/figures.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace heapwright::gclog {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Runs = std::vector<gclog::Run>;  // Inside a test, `Run` is GoogleTest's.

/// Each text is a file of one rotated set.
Runs read(const std::vector<std::string>& texts) {
  testing::ScratchFolder folder;
  std::vector<std::filesystem::path> files;
  for (const std::string& text : texts) {
    files.push_back(folder.path() / fmt::format("gc.log.{}", files.size()));
    std::ofstream(files.back()) << text;  // Thousands of times, so without waiting for the disk.
  }
  return read_logs(files);
}

gclog::Run read_one(const std::string& text) {
  const Runs runs = read({text});
  EXPECT_EQ(runs.size(), 1);
  return runs.at(0);
}

/// "name/cause 1.5" for each pause, with "!" if it failed to evacuate and "^" if it is nested.
std::vector<std::string> pauses_of(const gclog::Run& run) {
  std::vector<std::string> all;
  for (const Pause& pause : run.pauses) {
    all.push_back(fmt::format("{}/{} {:g}{}{}", pause.name, pause.cause, pause.duration_ms,
                              pause.evacuation_failed ? "!" : "", pause.nested ? "^" : ""));
  }
  return all;
}

std::string young(int id, double uptime_s) {
  return fmt::format("[{:.3f}s][info][gc] GC({}) Pause Young (Allocation Failure) 30M->10M(64M) 2.000ms\n",
                     uptime_s, id);
}

constexpr const char* kSerial = R"([0.003s][info][gc] Using Serial
[0.004s][info][gc,init] Version: 17.0.9+9 (release)
[0.004s][info][gc,init] CPUs: 8 total, 3 available
[0.004s][info][gc,init] Heap Max Capacity: 1G
[0.990s][info][gc,start] GC(0) Pause Young (Allocation Failure)
[1.000s][info][gc,heap ] GC(0) DefNew: 8000K(9000K)->900K(9000K) Eden: 8000K(8000K)->0K(8000K) From: 0K(1000K)->900K(1000K)
[1.000s][info][gc,heap ] GC(0) Tenured: 0K(20000K)->300K(20000K)
[1.000s][info][gc      ] GC(0) Pause Young (Allocation Failure) 7M->1M(28M) 10.000ms
[1.000s][info][safepoint] Safepoint "GenCollectForAllocation", Time since last: 5 ns, Reaching safepoint: 2000000 ns, At safepoint: 10000000 ns, Total: 12000000 ns
[1.970s][info][gc,start] GC(1) Pause Full (System.gc())
[2.000s][info][gc,heap ] GC(1) DefNew: 4900K(9000K)->0K(9000K) Eden: 4000K(8000K)->0K(8000K) From: 900K(1000K)->0K(1000K)
[2.000s][info][gc,heap ] GC(1) Tenured: 300K(20000K)->1100K(20000K)
[2.000s][info][gc      ] GC(1) Pause Full (System.gc()) 5M->1M(28M) 30.000ms
[4.000s][info][gc,heap,exit] Heap
[4.000s][info][gc,heap,exit]  def new generation   total 9000K, used 500K [0x01, 0x02, 0x03)
[4.000s][info][gc,heap,exit]  tenured generation   total 20000K, used 1100K [0x04, 0x05, 0x06)
)";

constexpr const char* kCms = R"(CommandLine flags: -XX:MaxHeapSize=104857600 -XX:+UseConcMarkSweepGC
1.000: [GC (Allocation Failure) 1.000: [ParNew
Desired survivor size 5000 bytes, new threshold 1 (max 6)
: 8000K->1000K(9000K), 0.0040000 secs] 8000K->1500K(90000K), 0.0050000 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]
2.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 500K(81000K)] 2000K(90000K), 0.0010000 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]
2.100: [CMS-concurrent-mark: 0.090/0.099 secs] [Times: user=0.1 sys=0.00, real=0.10 secs]
3.000: [GC (CMS Final Remark) [YG occupancy: 4000 K (9000 K)]3.000: [GC (CMS Final Remark) 3.000: [ParNew: 4000K->100K(9000K), 0.0020000 secs] 4500K->700K(90000K), 0.0030000 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]
3.003: [Rescan (parallel) , 0.0010000 secs][1 CMS-remark: 600K(81000K)] 700K(90000K), 0.0070000 secs] [Times: user=0.00 sys=0.00, real=0.01 secs]
3.500: [CMS-concurrent-reset: 0.001/0.001 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]
9.000: [GC (Allocation Failure) 9.000: [ParNew (promotion failed): 9000K->9000K(9000K), 0.0100000 secs]9.010: [CMS9.050: [CMS-concurrent-mark: 0.200/0.300 secs] [Times: user=0.2 sys=0.00, real=0.30 secs]
 (concurrent mode failure): 80000K->40000K(81000K), 0.4000000 secs] 89000K->40000K(90000K), [Metaspace: 10K->10K(99K)], 0.5000000 secs] [Times: user=0.5 sys=0.00, real=0.50 secs]
)";

constexpr const char* kGo =
    R"(gc 1 @0.500s 2%: 0.25+10+0.5 ms clock, 0.5+3/8/1+1 ms cpu, 4->5->2 MB, 5 MB goal, 2 P
scvg0: inuse: 4, idle: 3, sys: 7, released: 0, consumed: 7 (MB)
working...gc 2 @1.000s 2%: 1+20+2 ms clock, 2+4/9/0+4 ms cpu, 6->8->3 MB, 6 MB goal, 0 MB stacks, 0 MB globals, 2 P (forced)
gc 3 @2.000s 2%: 1+2
)";

constexpr const char* kV8 =
    R"([7:0x10]      100 ms: Scavenge 4.0 (6.0) -> 3.0 (7.0) MB, 1.50 / 0.00 ms  (average mu = 1.000, current mu = 1.000) allocation failure; 
[7:0x20]       20 ms: Scavenge 2.0 (6.0) -> 1.0 (7.0) MB, 0.5 / 0 ms [allocation failure].
[7:0x10]      900 ms: Mark-Compact (reduce) 9.0 (12.0) -> 2.0 (8.0) MB, pooled: 1 MB, 8.00 / 0.10 ms  (+ 30.5 ms in 9 steps since start of marking, biggest step 5.0 ms) (average mu = 0.9, current mu = 0.9) task; GC in old space requested
<--- Last few GCs --->
[7:0x10]      100 ms: Scavenge 4.0 (6.0) -> 3.0 (7.0) MB, 1.50 / 0.00 ms  (average mu = 1.000, current mu = 1.000) allocation failure; 
)";

TEST(UnifiedLog, GivesSettingsSpacesAndAllocation) {
  const auto run = read_one(kSerial);
  EXPECT_EQ(run.collector, Collector::kSerial);
  EXPECT_EQ(run.version, "17.0.9+9");
  EXPECT_EQ(run.cpus, 3);
  EXPECT_EQ(run.max_heap, kGiB);
  EXPECT_THAT(pauses_of(run), ElementsAre("Young/Allocation Failure 10", "Full/System.gc() 30"));
  EXPECT_EQ(run.pauses[0].heap, (Change{8000 * kKiB, 1200 * kKiB}));
  EXPECT_EQ(run.pauses[0].spaces.survivor, (Change{0, 900 * kKiB}));
  EXPECT_EQ(run.allocated, (8000 + 4000 + 500) * kKiB);
  EXPECT_EQ(run.safepoints.max_reaching_ms, 2);

  const Figures figures = figures_of({&run, 1});
  EXPECT_DOUBLE_EQ(*figures.throughput, 0.99);
  EXPECT_EQ(figures.promoted, 300 * kKiB);
  EXPECT_EQ(figures.allocation_rate, 12500 * kKiB / 4);
  EXPECT_EQ(figures.heap_after_full->last, 1100 * kKiB);
  EXPECT_EQ(figures.causes.at(0).name, "System.gc()");
  EXPECT_FALSE(figures.allocation_stalls);
}

TEST(UnifiedLog, TakesDecoratorsInAnyCombination) {
  const std::vector<std::pair<std::string, std::string>> decorators{
      {"2024-02-29T23:59:59.000-0130", "2024-03-01T01:00:01.000-0030"},  // The zone changes.
      {"2024-03-01T01:29:59.000+0000", "2024-03-01T01:30:01.000+0000"},
      {"1,000s", "3,000s"},
      {"1709256599000ms", "1709256601000ms"},
      {"1000ms", "3000ms"},
      {"501000000000ns", "503000000000ns"},
      {"1000000000ns", "3000000000ns"},
      {"10.0.0.7", "10.0.0.7"},
      {"41", "41"},
      {"42", "43"},
      {"info ", "info "},
      {"gc    ", "gc    "}};
  constexpr unsigned kTimes = 0x7f;
  for (unsigned chosen = 0; chosen < 1U << decorators.size(); chosen += 13) {
    std::string first;
    std::string second;
    for (std::size_t i = 0; i < decorators.size(); ++i) {
      if ((chosen >> i & 1) == 0) continue;
      first += "[" + decorators[i].first + "]";
      second += "[" + decorators[i].second + "]";
    }
    SCOPED_TRACE(first);
    const auto run =
        read_one(fmt::format("{} GC(0) Pause Young (Allocation Failure) 9M->1M(20M) 1,500ms\n{} GC(1) Pause "
                             "Full (Ergonomics) 9M->1M(20M) 1.500 ms\n",
                             first, second));
    ASSERT_THAT(pauses_of(run), ElementsAre("Young/Allocation Failure 1.5", "Full/Ergonomics 1.5"));
    ASSERT_EQ(run.elapsed_s().has_value(), (chosen & kTimes) != 0);
    if ((chosen & kTimes) != 0) {
      EXPECT_NEAR(*run.pauses[1].start_s - *run.pauses[0].start_s, 2, 1e-6);
    }
  }
}

TEST(UnifiedLog, KnowsG1sKindsAndRegions) {
  const std::string body = R"([1.0s][gc] GC(4) To-space exhausted
[1.0s][gc,heap] GC(4) Eden regions: 5->0(6)
[1.0s][gc,heap] GC(4) Survivor regions: 1->2(2)
[1.0s][gc,heap] GC(4) Old regions: 3->4
[1.0s][gc] GC(4) Pause Young (Concurrent Start) (G1 Humongous Allocation) 18M->12M(64M) 1.000ms
[1.0s][gc] GC(5) Concurrent Mark Cycle
[1.1s][gc] GC(6) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 20M->12M(64M) 2.000ms
[1.2s][gc] GC(5) Pause Remark 13M->13M(64M) 3.000ms
[1.3s][gc] GC(5) Concurrent Mark Cycle 300.000ms
[1.4s][gc] GC(7) Pause Young (Mixed) (G1 Evacuation Pause) 20M->8M(64M) 4.000ms
)";
  const auto run = read_one(body);
  EXPECT_EQ(run.collector, Collector::kG1);
  EXPECT_THAT(pauses_of(run), ElementsAre("Young (Concurrent Start)/G1 Humongous Allocation 1!",
                                          "Young (Normal)/G1 Evacuation Pause 2!", "Remark/ 3",
                                          "Young (Mixed)/G1 Evacuation Pause 4"));
  EXPECT_EQ(run.pauses[3].kind, PauseKind::kMixed);
  EXPECT_EQ(run.cycle_count, 4);
  EXPECT_EQ(run.missing, 0);
  EXPECT_FALSE(run.pauses[0].spaces.old) << "the region size is unknown";
  EXPECT_EQ(read_one("[0.1s][gc,init] Heap Region Size: 2M\n" + body).pauses[0].spaces.young,
            (Change{12 * kMiB, 4 * kMiB}));
}

TEST(UnifiedLog, CountsANestedPauseOnceInTheTimeStopped) {
  const auto run = read_one(
      "[0.999s][gc] GC(1) Pause Full (Allocation Failure) 60M->9M(64M) 99.000ms\n"
      "[1.000s][gc] GC(0) Pause Young (Allocation Failure) 60M->9M(64M) 100.000ms\n");
  const Figures figures = figures_of({&run, 1});
  EXPECT_EQ(figures.pauses->total_ms, 199);
  EXPECT_EQ(figures.stopped_ms, 100);
  EXPECT_EQ(run.allocated, 60 * kMiB);
}

TEST(UnifiedLog, ReadsZgcsOverlappingCyclesAndStalls) {
  const std::string cycles = R"([1.000s][gc] GC(0) Major Collection (Warmup)
[1.100s][gc] GC(1) Minor Collection (Allocation Rate)
[1.150s][gc] Allocation Stall (pool (2) 5ms) 40.000ms
[1.200s][gc] GC(1) Minor Collection (Allocation Rate) 80M(80%)->40M(40%) 0.100s
[1.500s][gc] GC(0) Major Collection (Warmup) 70M(70%)->30M(30%) 0.500s
)";
  const auto run = read_one(cycles);
  const Figures figures = figures_of({&run, 1});
  EXPECT_TRUE(run.generational);
  EXPECT_EQ(run.cycle_count, 2);
  EXPECT_FALSE(figures.pauses);
  EXPECT_FALSE(figures.throughput);
  EXPECT_EQ(figures.allocation_stalls->total_ms, 40);
  EXPECT_EQ(figures.cycle_groups.at(0).durations.total_ms, 500);

  const auto detailed = read_one(R"([1.0s][info][gc,start] GC(0) Garbage Collection (Warmup)
[1.0s][debug][gc,phases] GC(0) Pause Roots (ZWorker#0) 0.010ms
[1.0s][info][gc,phases] GC(0) Pause Mark Start 0.020ms
[1.2s][info][gc,heap] GC(0) Allocated:         -     2M (2%)    4M (4%)     6M (6%)     -    -
[1.2s][info][gc] GC(0) Garbage Collection (Warmup) 50M(50%)->20M(20%)
[9.0s][info][gc,stats]    Phase: Pause Mark Start     0.020 / 0.020     0.020 / 0.020   ms
)");
  EXPECT_THAT(pauses_of(detailed), ElementsAre("Mark Start/Warmup 0.02"));
  EXPECT_EQ(detailed.allocated, 56 * kMiB);
  EXPECT_FALSE(detailed.allocated_is_lower_bound);
}

TEST(UnifiedLog, GivesShenandoahsCyclesTheirTriggers) {
  const auto run = read_one(
      R"([1.000s] Trigger (Young): Average GC time (4.2 ms) is above the time for allocation rate (9 MB/s)
[1.001s] GC(0) Concurrent reset (Young) 1.000ms
[1.002s] GC(0) Pause Init Mark (Young) (unload classes) 0.100ms
[1.010s] GC(0) Concurrent cleanup (Young) 50M->45M(64M) 0.010ms
[1.020s] GC(0) Concurrent cleanup (Young) 49M->12M(64M) 0.010ms
[1.021s] Allocation pacing accrued:
[1.021s]      7 of   100 ms (  7.0%): <total>
[2.000s] Trigger: Handle Allocation Failure
[2.050s] GC(1) Pause Degenerated GC (Outside of Cycle) 62M->20M(64M) 50.000ms
)");
  EXPECT_THAT(pauses_of(run), ElementsAre("Init Mark (Young)/Allocation Rate 0.1",
                                          "Degenerated GC (Outside of Cycle)/Allocation Failure 50"));
  EXPECT_NEAR(*run.concurrent_cycles.at(0).duration_ms, 20, 1e-9);
  EXPECT_EQ(run.assist_ms, 7);
  EXPECT_EQ(run.allocated, 100 * kMiB);
  EXPECT_EQ(figures_of({&run, 1}).heap_after->most, 20 * kMiB);
}

TEST(UnifiedLog, IsFoundAmongOtherText) {
  const auto run = read_one(
      "\xef\xbb\xbfUsing G1\r\n[0.010s][info][gc] Using G1\r\n"
      "[2031-01-01T00:00:00.000+0000][info] the program's own line\n"
      "[9000.0s] [GC monitor] Using Parallel streams\nUsing Serial\n"
      "50%\r60%" +
      young(0, 1) + "2024-01-01T00:00:00.123456789Z stdout F " + young(1, 2) +
      "[3.000s][info][gc] GC(2) Pause Young (Allocation Failure) 30M->10M(64M) 2.0" + young(3, 4) +
      std::string(3 << 20, 'x') + young(4, 5) + std::string(100, '\0') + young(5, 6) +
      R"({"log":"[7.000s][info][gc] GC(6) Pause Young (Allocation Failure) 30M-\u003e10M(64M) 2.000ms\n"})");
  EXPECT_EQ(run.collector, Collector::kG1);
  EXPECT_EQ(run.pauses.size(), 6);
  EXPECT_EQ(run.unfinished, 1);
  EXPECT_EQ(run.elapsed_s(), 7);
}

TEST(Jdk8Log, FollowsEventsThroughOthersAndAcrossLines) {
  const auto run = read_one(kCms);
  EXPECT_EQ(run.collector, Collector::kCms);
  EXPECT_EQ(run.max_heap, 100 * kMiB);
  EXPECT_THAT(pauses_of(run), ElementsAre("Young/Allocation Failure 5", "Initial Mark/CMS Initial Mark 1",
                                          "Young/CMS Final Remark 3^", "Remark/CMS Final Remark 7",
                                          "Full/Concurrent Mode Failure 500!"));
  EXPECT_EQ(run.pauses[0].spaces.old, (Change{0, 500 * kKiB}));
  EXPECT_EQ(run.pauses[4].heap, (Change{89000 * kKiB, 40000 * kKiB}));
  EXPECT_EQ(run.concurrent_cycles.at(0).duration_ms, 1500);
  EXPECT_EQ(run.cycle_count, 4);
  EXPECT_EQ(run.elapsed_s(), 9.5);
}

TEST(Jdk8Log, ReadsG1WithDatesAloneAndCommas) {
  const auto run = read_one(
      R"(2020-05-01T10:00:00.000+0200: #0: [GC pause (G1 Evacuation Pause) (mixed) (to-space exhausted)
a stray ] and [ from the program
, 0,0200000 secs]
   [Parallel Time: 5,2 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 1,8, Avg: 1,9]
   [Eden: 6144,0K(6144,0K)->0,0B(4096,0K) Survivors: 0,0B->1024,0K Heap: 10,0M(32,0M)->5,5M(32,0M)]
2020-05-01T10:00:04.000+0200: [GC remark [Finalize Marking, 0,0006 secs] [GC ref-proc, 0,0004 secs], 0,0040000 secs]
2020-05-01T10:00:05.000+0200: [GC pause (G1 Evacuation Pause) (you
2020-05-01T10:00:06.000+0200: [Full GC (System.gc())  20M->4096K(32M), 1,0000000 secs]
)");
  EXPECT_THAT(pauses_of(run),
              ElementsAre("Mixed/G1 Evacuation Pause 20!", "Remark/ 4", "Full/System.gc() 1000"));
  EXPECT_EQ(run.pauses[0].heap, (Change{10 * kMiB, 5632 * kKiB}));
  EXPECT_EQ(run.unfinished, 1);
  EXPECT_EQ(run.elapsed_s(), 7);
  EXPECT_EQ(run.begin_date, 1588320000);
}

TEST(Jdk8Log, TellsAFullCollectionByItsGenerations) {
  const Runs runs = read(
      {R"(20.000: [GC (Allocation Failure) --[PSYoungGen: 900K->900K(1000K)] 2000K->2500K(3000K), 0.0010000 secs]
21.000: [Full GC (Ergonomics) [PSYoungGen: 900K->0K(1000K)] [ParOldGen: 1600K->700K(2000K)] 2500K->700K(3000K), [Metaspace: 9K->9K(99K)], 0.0020000 secs]
21.002: Total time for which application threads were stopped: 0.0025000 seconds, Stopping threads took: 0.0001000 seconds
0.500: [GC 0.500: [DefNew: 900K->900K(1000K), 0.0000100 secs]0.500: [Tenured: 1900K->800K(2000K), 0.0029000 secs] 2800K->800K(3000K), 0.0030000 secs]
)"});
  ASSERT_EQ(runs.size(), 2);
  EXPECT_THAT(pauses_of(runs[1]), ElementsAre("Full/ 3"));
  EXPECT_EQ(runs[1].collector, Collector::kSerial);
  const auto& run = runs[0];
  EXPECT_THAT(pauses_of(run), ElementsAre("Young/Allocation Failure 1!", "Full/Ergonomics 2"));
  EXPECT_EQ(run.collector, Collector::kParallel);
  EXPECT_EQ(run.safepoints.total_ms, 2.5);
  EXPECT_EQ(run.begin_s, 20);
}

TEST(Jdk8Log, ReadsShenandoah) {
  const auto run = read_one(R"(Trigger: Learning 1 of 5. Free (90M) is below initial threshold (91M)
2.000: [Concurrent reset, start]
2.001: [Concurrent reset, 1.000 ms]
2.001: [Pause Init Mark (process weakrefs), start]
2.004: [Pause Init Mark (process weakrefs), 3.000 ms]
2.100: [Concurrent cleanup 40M->10M(64M), 0.092 ms]
Pause Init Mark (G)                 3100 us
Trigger: Handle Allocation Failure
3.000: [Pause Full 60M->20M(64M), 80.000 ms]
)");
  EXPECT_THAT(pauses_of(run), ElementsAre("Init Mark/Learning 3", "Full/Allocation Failure 80"));
  EXPECT_NEAR(*run.pauses[0].start_s, 2.001, 1e-9);
  EXPECT_EQ(run.cycle_count, 2);
}

TEST(GoLog, HasTwoPausesInEachCycle) {
  const auto run = read_one(kGo);
  EXPECT_THAT(pauses_of(run),
              ElementsAre("Sweep Termination/Heap Goal 0.25", "Mark Termination/Heap Goal 0.5",
                          "Sweep Termination/runtime.GC() 1", "Mark Termination/runtime.GC() 2"));
  EXPECT_NEAR(*run.pauses[3].start_s, 1.021, 1e-9);
  EXPECT_EQ(run.cycle_count, 2);
  EXPECT_EQ(run.unfinished, 1);
  EXPECT_EQ(run.assist_ms, 7);
  EXPECT_EQ(run.allocated, 11 * kMiB);
  EXPECT_EQ(read({std::string(kGo) + kGo}).size(), 2);
}

TEST(V8Log, HasARunForEachIsolateAndCountsItsLastWordsOnce) {
  const Runs runs = read({kV8});
  ASSERT_EQ(runs.size(), 2);
  EXPECT_THAT(pauses_of(runs[0]),
              ElementsAre("Scavenge/allocation failure 1.5", "Mark-Compact (reduce)/task 8"));
  EXPECT_THAT(pauses_of(runs[1]), ElementsAre("Scavenge/allocation failure 0.5"));
  EXPECT_EQ(runs[0].assist_ms, 30.5);
  EXPECT_EQ(runs[0].allocated, 10 * kMiB);
}

TEST(RotatedLogs, GiveTheSameWhereverTheyAreSplit) {
  const std::string text = kSerial;
  const auto whole = read_one(text);
  for (std::size_t at = text.find('\n') + 1; at < text.find("] Heap\n") - 30; at = text.find('\n', at) + 1) {
    SCOPED_TRACE(text.substr(at));
    const Runs runs = read({text.substr(at), "", text.substr(0, at)});
    ASSERT_EQ(runs.size(), 1);
    EXPECT_EQ(pauses_of(runs[0]), pauses_of(whole));
    EXPECT_EQ(runs[0].elapsed_s(), 4);
    EXPECT_EQ(runs[0].cycle_count, 2);
    EXPECT_EQ(runs[0].unfinished + runs[0].missing, 0);
  }
}

TEST(RotatedLogs, AreSortedIntoTheirProcessesInAnyOrder) {
  const std::string start = "[0.005s][info][gc] Using Serial\n";
  std::vector<std::string> files{start + young(0, 1) + young(1, 2), young(2, 3) + young(3, 9),
                                 start + young(0, 0.5), young(1, 2.5) + young(2, 4), young(70, 900)};
  std::ranges::sort(files);
  do {
    std::vector<double> ends;
    for (const auto& run : read(files)) ends.push_back(*run.end_s);
    std::ranges::sort(ends);
    ASSERT_THAT(ends, ElementsAre(4, 9, 900));
  } while (std::ranges::next_permutation(files).found);
}

TEST(RotatedLogs, LeaveALostFileOutOfTheThroughput) {
  const auto dated = [](int id, int second) {
    return fmt::format("[2024-01-01T00:00:{:02}.000+0000]", second) + young(id, second);
  };
  const Runs runs = read({dated(7, 50) + dated(8, 51), dated(0, 1) + dated(1, 2)});
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].missing, 5);
  EXPECT_NEAR(*figures_of(runs).throughput, 1 - 0.008 / 3.002, 1e-9);
}

TEST(Restarts, AreSeenByTimeByIdOrByProcess) {
  const std::string bare =
      "GC(0) Pause Young 9M->1M(20M) 1.0ms\nGC(1) Pause Young 9M->1M(20M) 1.0ms\nGC(2) Pause Young "
      "9M->1M(20M) 1.0ms\n";
  EXPECT_EQ(read({bare + bare}).size(), 2);
  EXPECT_EQ(read({young(0, 1) + young(1, 2), young(0, 1.5) + young(1, 3)}).size(), 2);
  EXPECT_EQ(read({std::string(kSerial) + kSerial + kSerial}).size(), 3);
  EXPECT_EQ(read({std::string(kCms) + kCms}).size(), 2);
  const auto jdk8 = [](int second, int uptime) {
    return fmt::format(
        "CommandLine flags: -XX:+UseSerialGC\n2020-05-01T10:00:{}.000+0000: {}.000: [GC 9K->1K(20K), 0.1 "
        "secs]\n",
        second, uptime);
  };
  EXPECT_EQ(read({jdk8(11, 1) + jdk8(15, 5)}).size(), 1) << "the clocks agree on when it began";
  EXPECT_EQ(read({jdk8(11, 1) + jdk8(19, 5)}).size(), 2);
  EXPECT_EQ(read({jdk8(11, 1) + jdk8(11, 1)}).size(), 2);
  const Runs shared = read(
      {"[5.0s][1][7] GC(0) Pause Young 9M->1M(20M) 1.0ms\n[1.0s][2][8] GC(0) Pause Young 9M->1M(20M) 2.0ms\n"
       "[6.0s][1][9] GC(1) Pause Young 9M->1M(20M) 3.0ms\n"});
  ASSERT_EQ(shared.size(), 2);
  EXPECT_THAT(pauses_of(shared[0]), ElementsAre("Young/ 1", "Young/ 3"));
}

TEST(DamagedLogs, NeverGiveAPauseThatTheWholeLacks) {
  for (const std::string text : {kSerial, kCms, kGo, kV8}) {
    std::vector<double> whole;
    for (const auto& run : read({text})) {
      for (const Pause& pause : run.pauses) whole.push_back(pause.duration_ms);
    }
    for (std::size_t length = 70; length < text.size(); length += 11) {
      for (const auto& run : read({text.substr(0, length)})) {
        for (const Pause& pause : run.pauses)
          ASSERT_THAT(whole, ::testing::Contains(pause.duration_ms)) << length;
      }
    }
  }
}

TEST(DamagedLogs, GiveSaneFigures) {
  const std::string all = std::string(kSerial) + kCms + kGo + kV8;
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string text = young(0, 1);
    for (int piece = 0; piece < 40; ++piece) {
      const std::size_t start = random() % all.size();
      text += all.substr(start, random() % 300);
    }
    const Figures figures = figures_of(read({text}));
    ASSERT_GE(figures.elapsed_s.value_or(0), 0) << text;
    ASSERT_LE(figures.throughput.value_or(0), 1) << text;
  }
}

TEST(ReadLogs, RefusesWhatIsNoLog) {
  EXPECT_THAT(testing::error_of([] { read({"Heap\n[GC] hello\n[1.0s] Trigger: x\n"}); }),
              HasSubstr("gc.log.0: no line is from a GC log"));
  EXPECT_THAT(testing::error_of([] { read({"\n"}); }), HasSubstr("gc.log.0: the file is empty"));
  std::string restarts;
  for (int i = 0; i < 10'001; ++i) restarts += "[0.005s][info][gc] Using Serial\n";
  EXPECT_THAT(testing::error_of([&] { read({restarts}); }), HasSubstr("over 10,000 times"));
}

TEST(Figures, PercentilesAreByNearestRank) {
  std::vector<double> all;
  for (int ms = 1001; ms > 0; --ms) all.push_back(ms);
  EXPECT_THAT(Durations(all).percentiles_ms, ElementsAre(501, 901, 951, 991, 1000));
  EXPECT_THAT(Durations({1, 2}).percentiles_ms, ElementsAre(1, 2, 2, 2, 2));
}

TEST(Figures, UtilizationIsThatOfTheWorstWindow) {
  std::mt19937 random(2);
  gclog::Run run{.from_start = true, .begin_s = 0, .end_s = 3};
  std::vector<int> stopped(3000);  // For each millisecond.
  for (unsigned start = 5; start < 2900; start += 12 + random() % 90) {
    const unsigned length = 1 + random() % 8;
    run.pauses.push_back({.start_s = start / 1000.0, .duration_ms = static_cast<double>(length)});
    std::fill_n(stopped.begin() + start, length, 1);
  }
  const Figures figures = figures_of({&run, 1});
  ASSERT_EQ(figures.utilization.size(), 3);
  for (const auto& [window_ms, share] : figures.utilization) {
    const auto window = static_cast<std::ptrdiff_t>(window_ms);
    std::ptrdiff_t most = 0;
    for (auto from = stopped.begin(); stopped.end() - from >= window; ++from) {
      most = std::max(most, std::count(from, from + window, 1));
    }
    EXPECT_NEAR(share, 1 - static_cast<double>(most) / window_ms, 1e-9);
  }
}

}  // namespace
}  // namespace heapwright::gclog
