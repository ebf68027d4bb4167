// Each collector on a trace small enough to work out on paper.

#include <map>

#include "script.hpp"

namespace heapwright::sim {
namespace {

using ::testing::ElementsAre;
using testing::Script;

struct Moves : Listener {
  std::vector<std::uint64_t> order;
  std::map<std::uint64_t, Address> last;

  [[nodiscard]] Interests interests() const override { return {.objects = true}; }
  void on_move(const Object& object, Address /*from*/) override {
    order.push_back(raw(object.id()));
    last[raw(object.id())] = object.address();
  }
};

std::vector<std::string_view> scopes(const Result& result) {
  std::vector<std::string_view> names;
  for (const Collection& collection : result.collections) names.push_back(collection.scope.name);
  return names;
}

/// Every other one of `count` objects stays.
Script striped(int count, Bytes size) {
  Script script;
  for (int i = 0; i < count; i += 2) {
    script.make(size);
    script.hold(script.make(size));
  }
  return script;
}

TEST(MarkSweep, RunsOutOfHolesThatCompactionWouldJoin) {
  Script script = striped(8, 100);
  script.make(101);
  const Result swept = script.run({.collector = "mark-sweep", .heap_bytes = 800});
  EXPECT_EQ(swept.outcome, Outcome::kOutOfMemory);
  EXPECT_EQ(swept.failure, "event 13: no room for an object of 101 B, with 400 B of the heap's 800 B in use");
  ASSERT_EQ(swept.collections.size(), 1);
  EXPECT_EQ(swept.collections[0].fragmentation, 0.75);

  Moves moves;
  const Result compacted = script.run({.collector = "mark-compact", .heap_bytes = 800}, &moves);
  EXPECT_EQ(compacted.outcome, Outcome::kOk);
  EXPECT_EQ(moves.last, (decltype(moves.last){{2, 0}, {4, 100}, {6, 200}, {8, 300}}));
  EXPECT_EQ(compacted.totals.work, (Work{.roots_scanned = 4,
                                         .objects_marked = 4,
                                         .bytes_marked = 400,
                                         .objects_copied = 4,
                                         .bytes_copied = 400,
                                         .objects_swept = 8,
                                         .objects_freed = 4,
                                         .bytes_freed = 400}));
  EXPECT_DOUBLE_EQ(compacted.totals.pause_ms, (50'000 + 4 * 5 + 4 * 20 + 4 * 10 + 400 * 0.25 + 8 * 5) / 1e6);
}

TEST(MarkCompact, CompactsPastItsThresholdOrWhenItMust) {
  const auto scope = [](Bytes size, double threshold) {
    Script script = striped(8, 100);
    script.make(size);
    return scopes(
        script.run({.collector = "mark-compact", .heap_bytes = 800, .tuning = {.compact_above = threshold}}));
  };
  EXPECT_THAT(scope(100, 0.75), ElementsAre("sweep"));
  EXPECT_THAT(scope(100, 0.74), ElementsAre("compact"));
  EXPECT_THAT(scope(101, 0.75), ElementsAre("compact"));
}

TEST(Semispace, CopiesInTheChosenOrder) {
  Script script;  // A binary tree, numbered by level. The fourth node that is copied fills a page.
  script.hold(script.make(1024, 2));
  for (std::uint64_t id = 2; id <= 11; ++id) script.link(ObjectId{id / 2}, id % 2, script.make(1024, 2));
  const auto copied = [&](Order order) {
    Moves moves;
    (void)script.run(
        {.collector = "semispace", .heap_bytes = kMiB, .tuning = {.order = order}, .final_collection = true},
        &moves);
    return moves.order;
  };
  EXPECT_THAT(copied(Order::kBreadthFirst), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(copied(Order::kDepthFirst), ElementsAre(1, 2, 4, 8, 9, 5, 10, 11, 3, 6, 7));
  EXPECT_THAT(copied(Order::kHierarchical), ElementsAre(1, 2, 3, 4, 5, 8, 9, 10, 11, 6, 7));
}

TEST(Generational, PromotesAtTheTenuringAge) {
  Script script;
  script.hold(script.make(100));
  script.litter(40, 100);
  for (const std::uint32_t age : {1, 2, 3}) {
    const Result result = script.run(
        {.collector = "generational", .heap_bytes = 8000, .tuning = {.nursery = 800, .tenuring_age = age}});
    EXPECT_EQ(result.collections.at(0).after_objects, age == 1 ? 8 : 6);
    EXPECT_EQ(result.collections.at(age - 1).work.objects_promoted, 1);
    EXPECT_EQ(result.totals.work.objects_copied, age);
    EXPECT_EQ(result.totals.full_collections, 0);
  }
}

TEST(Generational, ScansASlotOrItsCardAndKeepsWhatDeadOldObjectsHold) {
  Script script;
  const ObjectId array = script.hold(script.make(4096, 1024));  // Too large for eden.
  for (const std::uint32_t slot : {700, 701}) script.link(array, slot, script.make(50));
  script.drop(array);
  script.litter(8, 100);
  const auto minor = [&](Barrier barrier) {
    const Tuning tuning{.barrier = barrier, .nursery = 800, .tenuring_age = 1};
    const Collection first =
        script.run({.collector = "generational", .heap_bytes = 8000, .tuning = tuning}).collections.at(0);
    EXPECT_EQ(first.live_objects, 3);
    return std::tuple(first.work.barrier_hits, first.work.cards_scanned, first.work.slots_scanned);
  };
  EXPECT_EQ(minor(Barrier::kRememberedSet), std::tuple(2, 0, 2));
  EXPECT_EQ(minor(Barrier::kCards), std::tuple(1, 1, 128));
}

TEST(RefCount, FreesAtOnceAllButCycles) {
  Script script;
  const ObjectId first = script.hold(script.make(100, 1));
  const ObjectId second = script.make(100, 1);
  script.link(first, 0, second);
  script.link(second, 0, first);
  script.drop(first);
  script.litter(50, 100);
  const auto run = [&](Cycles cycles) {
    return script.run({.collector = "refcount",
                       .heap_bytes = 300,
                       .tuning = {.allocator = AllocatorKind::kFirstFit, .cycles = cycles},
                       .final_collection = true});
  };
  EXPECT_THAT(scopes(run(Cycles::kTrialDeletion)), ElementsAre("cycles"));
  EXPECT_EQ(run(Cycles::kTrialDeletion).objects_at_end, 0);
  EXPECT_EQ(run(Cycles::kBackupTrace).objects_at_end, 0);
  EXPECT_EQ(run(Cycles::kNone).objects_at_end, 2);
}

TEST(ThreadLocal, LeavesWhatEscapedAndWhatOtherThreadsOwn) {
  Script script;
  const ThreadId other = script.trace.catalog.threads.add({});
  const ObjectId parent = script.hold(script.make(10, 1));
  script.link(parent, 0, script.make(10));
  script.thread = other;
  script.drop(script.hold(parent));
  script.make(10);
  script.thread = {};
  script.drop(parent);
  script.litter(3, 100);
  const Result result =
      script.run({.collector = "thread-local", .heap_bytes = kMiB, .tuning = {.nursery = 200}});
  ASSERT_THAT(scopes(result), ElementsAre("local"));
  EXPECT_EQ(result.totals.work.objects_promoted, 2);
  EXPECT_EQ(result.collections[0].live_bytes, 30);
}

TEST(Concurrent, StallsOnlyWhenMarkingFallsBehind) {
  Script script;
  for (int i = 0; i < 40; ++i) script.hold(script.make(100));
  script.litter(100, 100);
  const auto run = [&](double rate) {
    return script.run({.collector = "concurrent",
                       .heap_bytes = 10'000,
                       .tuning = {.allocator = AllocatorKind::kBump, .mark_at = 0.8, .mark_rate = rate}});
  };
  // Marking 4,000 bytes while the last 2,000 are allocated takes a rate of 2.
  const Result ahead = run(2.2);
  EXPECT_EQ(ahead.totals.stalls, 0);
  EXPECT_EQ(ahead.collections.at(0).scope.name, "concurrent");
  EXPECT_DOUBLE_EQ(ahead.collections[0].pause_ms, (2 * 50'000 + 40 * (5 + 20)) / 1e6);
  EXPECT_GT(ahead.totals.concurrent_ms, 0);
  EXPECT_EQ(run(1.8).collections.at(0).scope.name, "stall");
}

/// One object in eight stays, so every block or region keeps some.
Script scattered(int count) {
  Script script;
  for (int i = 0; i < count; i += 8) {
    script.hold(script.make(32));
    script.litter(7, 32);
  }
  return script;
}

TEST(Immix, ReusesLinesInPlaceAndEvacuatesToFreeBlocks) {
  Script script = scattered(2400);
  const Options options{.collector = "immix", .heap_bytes = 64 * kKiB};
  const Result in_place = script.run(options);
  EXPECT_THAT(scopes(in_place), ElementsAre("full"));
  EXPECT_EQ(in_place.totals.work.objects_copied, 0);

  script.make(40 * kKiB);
  const Result evacuated = script.run(options);
  EXPECT_EQ(evacuated.outcome, Outcome::kOk);
  EXPECT_THAT(scopes(evacuated), ElementsAre("full", "defragment"));
}

TEST(Regions, ReclaimsOldGarbageWithoutAFullCollection) {
  Script script;  // Each object outlives a young collection. Then it dies, unless it is one in sixteen.
  for (std::uint64_t id = 1; id <= 6000; ++id) {
    script.hold(script.make(32));
    if (id > 400 && id % 16 != 0) script.drop(ObjectId{id - 400});
  }
  const Result result = script.run({.collector = "regions",
                                    .heap_bytes = 64 * kKiB,
                                    .tuning = {.nursery = 4 * kKiB, .tenuring_age = 1, .region_size = kKiB}});
  EXPECT_EQ(result.outcome, Outcome::kOk);
  EXPECT_THAT(scopes(result), ::testing::IsSupersetOf({"young", "remark", "mixed"}));
  EXPECT_THAT(scopes(result), ::testing::Not(::testing::Contains("full")));
}

}  // namespace
}  // namespace heapwright::sim
