#include <fmt/core.h>

#include "heapwright/heap/summary.hpp"
#include "random_scripts.hpp"

namespace heapwright::sim {
namespace {

/// Each request makes 400 bytes of garbage, and the last stores one more object in an older one.
testing::Script ten_requests() {
  testing::Script script;
  const ObjectId cache = script.hold(script.make(100, 1));
  for (int request = 1; request <= 10; ++request) {
    script.begin_request();
    script.link(cache, 0, script.make(50));
    script.litter(7, 50);
    script.link(cache, 0, request == 10 ? script.make(30) : ObjectId::kNull);
    script.end_request();
  }
  script.make(1);
  script.add_deaths();
  return script;
}

TEST(Sogc, FreesAPoolAtNoCostAndPromotesWhatEscapes) {
  const Result result =
      ten_requests().run({.collector = "sogc", .heap_bytes = 700, .tuning = {.pool_size = 430}});
  EXPECT_THAT(result.collections, ::testing::IsEmpty());
  EXPECT_EQ(result.bytes_at_end, 131);
  EXPECT_EQ(result.requests->count, 10);
  EXPECT_EQ(result.requests->inside.work, (Work{.barrier_checks = 20, .barrier_hits = 11}));
  const Work& between = result.requests->between.work;
  EXPECT_EQ(std::tuple(between.objects_marked, between.bytes_promoted, between.objects_swept),
            std::tuple(1, 30, 0));
  EXPECT_EQ(std::tuple(result.requests->pools->overflows, result.requests->pools->escapes), std::tuple(0, 1));
}

TEST(Sogc, BacksUpOverflowInsideARequestAndPromotionBetween) {
  const testing::Script script = ten_requests();
  // Each request needs 100 bytes more than its pool, and so all overflow. The set-up pool takes 800 of those.
  // The ninth finds it full, and gets a new pool from the collection, but it has overflowed all the same.
  const Result small = script.run({.collector = "sogc", .heap_bytes = 1200, .tuning = {.pool_size = 300}});
  EXPECT_EQ(small.requests->pools->overflows, 10);
  EXPECT_EQ(small.collections.at(0).after_objects, 1 + 8 * 8 + 6);
  EXPECT_EQ(std::tuple(small.requests->inside.collections, small.requests->paused), std::tuple(1, 1));

  const Result full = script.run({.collector = "sogc", .heap_bytes = 540, .tuning = {.pool_size = 430}});
  EXPECT_EQ(std::tuple(full.requests->between.collections, full.requests->paused), std::tuple(1, 0));
  EXPECT_EQ(full.bytes_at_end, 131);
}

TEST(Sogc, MakesRoomForALargerPoolBetweenRequestsAndKeepsItIfLargeOnesRecur) {
  testing::Script script;
  script.hold(script.make(1000));
  for (int request = 1; request <= 1000; ++request) {
    script.begin_request();
    script.litter(request % 100 == 0 ? 120 : 2, 50);
    script.end_request();
  }
  script.add_deaths();
  // A large request that overflows leaves no room for a pool of its size. The size shrinks before the second,
  // and by then waits for longer than they are apart.
  const Requests requests = script.run({.collector = "sogc", .heap_bytes = 11'000}).requests.value();
  EXPECT_EQ(requests.pools->overflows, 2);
  EXPECT_EQ(std::tuple(requests.inside.collections, requests.between.collections), std::tuple(0, 2));
}

TEST(Sogc, LosesAnObjectWithoutItsBarrier) {
  const Options options{.collector = "sogc", .heap_bytes = 5000, .tuning = {.barrier = Barrier::kNone}};
  EXPECT_EQ(simulate(ten_requests().opener(), options).outcome, Outcome::kVerifyFailed);
}

TEST(Sogc, PassesVerificationInThePeakLiveSizeWhateverTheRequests) {
  std::uint64_t escapes = 0;
  std::uint64_t overflows = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const testing::Script script =
        with_requests(seed % 2 == 0 ? testing::tangled(seed) : testing::generated(seed), seed);
    const heap::Summary summary = heap::summarize(script.opener());
    const Bytes peak = summary.peak.live_bytes + (seed % 2 == 0 ? 500 : 0);  // An empty object takes a byte.
    for (const Tuning& tuning : {Tuning{}, Tuning{.pool_size = 700}, Tuning{.pool_size = 2000, .pools = 1}}) {
      for (const Bytes heap_bytes : {peak, 2 * peak}) {
        SCOPED_TRACE(fmt::format("seed {}, heap {}", seed, heap_bytes));
        const Options options{
            .collector = "sogc", .heap_bytes = heap_bytes, .tuning = tuning, .final_collection = true};
        const Result result = script.run(options);
        ASSERT_EQ(result.outcome, Outcome::kOk);
        EXPECT_EQ(result.objects_at_end, summary.total.live_at_end.objects);
        EXPECT_EQ(result.requests->inside.work + result.requests->between.work, result.totals.work);
        const sim::Run run{options};
        EXPECT_EQ(simulate_together(script.opener(), {&run, 1})[0].totals, result.totals);
        escapes += result.requests->pools->escapes;
        overflows += result.requests->pools->overflows;
      }
    }
  }
  EXPECT_GT(escapes, 500);
  EXPECT_GT(overflows, 500);
}

}  // namespace
}  // namespace heapwright::sim
