#include <gmock/gmock.h>

#include "heapwright/base/random.hpp"
#include "heapwright/sim/cache/cache_model.hpp"
#include "heapwright/sim/simulate.hpp"
#include "heapwright/trace/memory.hpp"
#include "support/errors.hpp"

namespace heapwright::sim {
namespace {

using ::testing::ElementsAre;
using testing::error_of;
using ::testing::HasSubstr;
using trace::Event;

constexpr Bytes kLine = 64;

/// The program's misses at each level.
std::vector<std::uint64_t> misses(const CacheModel& model) {
  std::vector<std::uint64_t> counts;
  for (const auto& level : model.result().levels) counts.push_back(level.program.misses);
  return counts;
}

std::vector<std::uint64_t> misses_of_lines(std::vector<CacheShape> levels,
                                           const std::vector<Address>& lines) {
  CacheModel model({std::move(levels), kLine});
  for (const Address line : lines) model.on_touch({line * kLine, 8, Actor::kProgram});
  return misses(model);
}

TEST(Cache, WaysDecideWhichLinesConflict) {
  // In a cache of four lines: direct-mapped, 0 and 8 evict each other; with two ways, 6 evicts 8; with four,
  // only the first access of each misses.
  const std::vector<Address> lines{0, 8, 0, 6, 8};
  EXPECT_THAT(misses_of_lines({{4 * kLine, 1}}, lines), ElementsAre(5));
  EXPECT_THAT(misses_of_lines({{4 * kLine, 2}}, lines), ElementsAre(4));
  EXPECT_THAT(misses_of_lines({{4 * kLine, 4}}, lines), ElementsAre(3));
  EXPECT_THAT(misses_of_lines({{3 * kLine, 1}}, {0, 1, 2, 3, 1, 2, 0}), ElementsAre(5)) << "three sets";
}

TEST(Cache, ALoopOneLineTooLongAlwaysMissesAndTheNextLevelCatchesIt) {
  std::vector<Address> lines;
  for (Address step = 0; step < 50; ++step) lines.push_back(step % 5);
  EXPECT_THAT(misses_of_lines({{4 * kLine, 4}, {8 * kLine, 4}}, lines), ElementsAre(50, 5));
  EXPECT_THAT(misses_of_lines({{5 * kLine, 5}, {8 * kLine, 4}}, lines), ElementsAre(5, 5));
}

TEST(Cache, ActorsShareTheLinesButNotTheCounts) {
  CacheModel model{CacheOptions{}};
  model.on_touch({60, 8, Actor::kProgram, true});  // Lines 0 and 1.
  model.on_touch({64, 128, Actor::kCollector});    // Lines 1 and 2.
  const auto& levels = model.result().levels;
  EXPECT_EQ(levels[0].program, (CacheCounts{2, 2}));
  EXPECT_EQ(levels[0].collector, (CacheCounts{2, 1}));
  EXPECT_EQ(levels[2].collector, (CacheCounts{1, 1}));
}

TEST(Cache, AHugeTouchIsTheSameAsItsLinesOneByOne) {
  const CacheOptions options{{{4 * kLine, 2}, {18 * kLine, 3}}, kLine};
  CacheModel whole(options);
  CacheModel by_line(options);
  Random random(1);
  for (int step = 0; step < 2000; ++step) {
    const Address first = random.below(100);
    const Bytes lines = random.percent(10) ? 1 + random.below(90) : 1;
    whole.on_touch({first * kLine, lines * kLine});
    for (Address line = first; line < first + lines; ++line) by_line.on_touch({line * kLine, 1});
    ASSERT_EQ(misses(whole), misses(by_line));
  }
  whole.on_touch({kMiB, trace::kMaxObjectSize});
  EXPECT_EQ(misses(whole)[1] - misses(by_line)[1], trace::kMaxObjectSize / kLine);
}

TEST(Cache, RefusesWhatCannotBeModelled) {
  EXPECT_THAT(parse_cache_levels("48k:12,2MB:16"),
              ElementsAre(CacheShape{49152, 12}, CacheShape{2097152, 16}));
  EXPECT_THAT(error_of([] { parse_cache_levels("32k:8,"); }), HasSubstr("'' is not SIZE:WAYS"));
  EXPECT_THAT(error_of([] { parse_cache_levels("32k:0"); }), HasSubstr("'0' is not a whole number from 1"));
  EXPECT_THAT(error_of([] { CacheModel({{{1000, 2}}}); }), HasSubstr("not a whole number of sets"));
  EXPECT_THAT(error_of([] { CacheModel({{{64 * kGiB, 2}}}); }), HasSubstr("more than the limit"));
  EXPECT_THAT(error_of([] { CacheModel({.line_size = 48}); }), HasSubstr("not a power of two"));

  CacheModel model{CacheOptions{}};
  const std::array<Listener*, 1> listeners{&model};
  const trace::MemoryTrace without_uses;
  const auto open = [&](trace::Parts parts) { return without_uses.open(parts); };
  EXPECT_THAT(error_of([&] {
                simulate(open, {"semispace", kMiB}, no_progress, listeners);
              }),
              HasSubstr("--no-uses"));
}

/// A root holds 8 lists of 8 nodes, each a quarter of a line. After a collection, the program walks each
/// list.
CacheLevelResult walk_after_copying(Order order) {
  constexpr ThreadId kThread{1};
  constexpr std::uint32_t kLists = 8;
  constexpr std::uint32_t kLength = 8;
  trace::MemoryTrace script{.header = {.features = trace::kHasUses | trace::kHasLifetimes}};
  script.catalog.threads.add({"main"});
  auto& events = script.events;
  const ObjectId root{1};
  events = {Event::allocate(kThread, root, {}, 2 * kLine, kLists), Event::root_add(kThread, root)};
  std::uint64_t objects = 1;
  for (std::uint32_t node = 0; node < kLists * kLength; ++node) {
    const ObjectId previous{objects};
    events.push_back(Event::allocate(kThread, ObjectId{++objects}, {}, kLine / 4, 1));
    events.push_back(node % kLength == 0 ? Event::store(kThread, root, node / kLength, ObjectId{objects})
                                         : Event::store(kThread, previous, 0, ObjectId{objects}));
  }
  // Garbage fills the half of 32 lines, so the next object sets off the collection.
  events.push_back(Event::allocate(kThread, ObjectId{objects + 1}, {}, 14 * kLine, 0));
  events.push_back(Event::allocate(kThread, ObjectId{objects + 2}, {}, kLine, 0));

  const auto run = [&] {
    CacheModel model({{{kLine, 1}}, kLine});
    const std::array<Listener*, 1> listeners{&model};
    const Options options{.collector = "semispace", .heap_bytes = 64 * kLine, .tuning = {.order = order}};
    EXPECT_EQ(
        simulate([&](trace::Parts parts) { return script.open(parts); }, options, no_progress, listeners)
            .totals.collections(),
        1);
    return model.result().levels[0];
  };
  const CacheCounts before = run().program;
  for (std::uint64_t node = 2; node <= objects; ++node) events.push_back(Event::use(kThread, ObjectId{node}));
  CacheLevelResult after = run();
  after.program = {after.program.accesses - before.accesses, after.program.misses - before.misses};
  return after;
}

TEST(Cache, TheOrderOfCopyingDecidesHowAListIsLaidOut) {
  // Depth first, a list is two lines. Breadth first, each node is two lines on from the one before it.
  EXPECT_EQ(walk_after_copying(Order::kDepthFirst).program, (CacheCounts{64, 16}));
  const CacheLevelResult breadth_first = walk_after_copying(Order::kBreadthFirst);
  EXPECT_EQ(breadth_first.program, (CacheCounts{64, 64}));
  EXPECT_GE(breadth_first.collector.misses, 2 * 18) << "it reads and writes each live line";
}

}  // namespace
}  // namespace heapwright::sim
