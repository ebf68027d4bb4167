#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/layout.hpp"
#include "script.hpp"
#include "support/errors.hpp"

namespace heapwright::sim {
namespace {

using ::testing::ElementsAre;
using testing::error_of;
using ::testing::HasSubstr;
using testing::Script;
using trace::ClassKind;
using trace::Event;

SiteId site_of(Script& script, trace::Class type) {
  return script.trace.catalog.sites.add({script.trace.catalog.classes.add(std::move(type))});
}

TEST(Engine, WeakSlotsKeepNothingAliveAndSoftOnesDo) {
  Script script;
  const SiteId site = site_of(
      script, {.references = {{.strength = trace::Strength::kWeak}, {.strength = trace::Strength::kSoft}}});
  const ObjectId reference = script.hold(script.make(1, 2, site));
  script.link(reference, 0, script.make(10));
  script.link(reference, 1, script.make(100));
  EXPECT_EQ(script.run({.collector = "semispace", .heap_bytes = kKiB, .final_collection = true}).bytes_at_end,
            101);
}

TEST(Engine, CopiesOverlappingRangesAsMemmoveDoes) {
  Script script;
  const ObjectId array = script.hold(script.make(1, 3));
  for (const std::uint32_t slot : {0, 1, 2}) script.link(array, slot, script.make(2 << slot));
  script.trace.events.push_back(Event::copy({}, array, 0, array, 1, 2));
  for (const char* collector : {"semispace", "refcount"}) {
    EXPECT_EQ(script.run({.collector = collector, .heap_bytes = kKiB, .final_collection = true}).bytes_at_end,
              7);
  }
}

TEST(Engine, RejectsEventsThatMakeNoSense) {
  const auto error_after = [](const Event& event) {
    Script script;
    script.make(100);
    script.make(100, 2);
    script.trace.events.push_back(event);
    return error_of([&] { simulate(script.opener(), {.collector = "mark-sweep", .heap_bytes = 100}); });
  };
  const ObjectId freed{1};
  const ObjectId pair{2};
  EXPECT_EQ(error_after(Event::store({}, pair, 2, pair)), "event 3: object 2 has no slot 2: it has 2");
  EXPECT_THAT(error_after(Event::copy({}, pair, 1, pair, 0, 2)), HasSubstr("has no slot 2"));
  EXPECT_THAT(error_after(Event::store({}, pair, 0, freed)),
              HasSubstr("object 1 is used after it was freed"));
  EXPECT_THAT(error_after(Event::root_drop({}, pair)), HasSubstr("never added"));
}

TEST(Engine, AWatermarkRestsWhileTheLiveSizeIsAboveIt) {
  Script script;
  for (int i = 0; i < 6; ++i) script.hold(script.make(100));
  script.litter(5, 100);
  const Result result = script.run({.collector = "mark-sweep", .heap_bytes = 1000, .watermark = 0.5});
  ASSERT_EQ(result.collections.size(), 2);
  EXPECT_EQ(std::pair(result.collections[0].cause, result.collections[0].clock),
            std::pair(Cause::kWatermark, Bytes{500}));
  EXPECT_EQ(std::pair(result.collections[1].cause, result.collections[1].clock),
            std::pair(Cause::kAllocation, Bytes{1000}));
}

TEST(Engine, RunsAReadBarrierOnlyOnATraceWithLoads) {
  struct Reader final : Collector {
    Reader(Heap& heap, Settings& /*settings*/) : Collector(heap, {.loads = true}) {}
    Address allocate(Object& /*object*/, ThreadId /*thread*/) override { return heap_.clock(); }
    Scope collect(const Demand& /*demand*/) override { return {}; }
    FreeSpace free_space() override { return {}; }
    void on_load(Object& holder, std::uint32_t slot, ThreadId /*thread*/) override {
      heap_.count_barrier(holder.slots()[slot] != nullptr);
    }
  };
  Script script;
  const ObjectId object = script.make(10, 2);
  script.link(object, 1, object);
  for (const std::uint32_t slot : {0, 1}) script.trace.events.push_back(Event::load({}, object, slot));
  const auto run = [&] {
    return simulate(script.opener(), collector_type<Reader>("reader", ""), {.heap_bytes = 10});
  };
  EXPECT_THAT(error_of(run), HasSubstr("--no-uses"));
  script.trace.header.features = trace::kHasLoads;
  EXPECT_EQ(run().totals.work, (Work{.barrier_checks = 2, .barrier_hits = 1}));
}

TEST(Charts, TheTimelineIsBoundedAndKeepsItsExtremes) {
  Script script;
  script.hold(script.make(100));
  script.litter(20'000, 100);
  const Result result =
      simulate(script.opener(), {.collector = "mark-sweep", .heap_bytes = 500, .max_listed_collections = 3});
  EXPECT_EQ(result.collections.size(), 3);
  EXPECT_EQ(result.totals.collections(), 4999);
  EXPECT_THAT(result.timeline.size(),
              ::testing::AllOf(::testing::Gt(500), ::testing::Le(kMaxTimelinePoints)));
  EXPECT_TRUE(std::ranges::is_sorted(result.timeline, {}, &TimelinePoint::clock));
  EXPECT_EQ(result.timeline.back(), (TimelinePoint{2'000'100, 500}));
  const auto [low, high] =
      std::ranges::minmax(std::span(result.timeline).subspan(100, 6), {}, &TimelinePoint::used);
  EXPECT_EQ(std::pair(low.used, high.used), std::pair(Bytes{100}, Bytes{500}));
}

TEST(Charts, TheOccupancyMapFollowsMoves) {
  Script script;
  script.litter(5000, 10);
  script.hold(script.make(250));
  const Result result = script.run(
      {.collector = "semispace", .heap_bytes = 128'000, .final_collection = true, .occupancy_map = true});
  EXPECT_EQ(result.occupancy.cell_bytes, 1000);
  EXPECT_THAT(result.occupancy.snapshots.size(), ::testing::AllOf(::testing::Gt(100), ::testing::Le(256)));
  std::vector<std::uint8_t> expected(128);
  expected[64] = 25;
  EXPECT_EQ(result.occupancy.snapshots.back().percent, expected);
}

TEST(Layout, GivesHotSpotsSizes) {
  Script script;
  script.trace.header.layout = {12, 4, 8};
  const trace::Field field{.type = "int"};
  // HashMap$Node, Integer, Object[3] and byte[4]; then one with a field that is not declared.
  script.make(32, 3, site_of(script, {.base_size = 32, .references = {{}, {}, {}}, .primitives = {field}}));
  const SiteId integer = site_of(script, {.base_size = 16, .primitives = {field}});
  script.make(16, 0, integer);
  script.make(32, 3,
              site_of(script, {.kind = ClassKind::kReferenceArray, .base_size = 16, .element_size = 4}));
  script.make(24, 4,
              site_of(script, {.kind = ClassKind::kPrimitiveArray, .base_size = 16, .element_size = 1}));
  script.make(40, 0, integer);
  const auto sizes = [&](ObjectLayout layout) {
    std::vector<Bytes> found;
    for_each_event(*with_layout(script.opener(), layout)(trace::kGraph), no_progress,
                   [&](const Event& event) { found.push_back(event.size()); });
    return found;
  };
  EXPECT_THAT(sizes(ObjectLayout::kCompressed), ElementsAre(32, 16, 32, 24, 40));
  EXPECT_THAT(sizes(ObjectLayout::kUncompressed), ElementsAre(40, 16, 40, 24, 40));
  EXPECT_THAT(sizes(ObjectLayout::kCompact), ElementsAre(24, 16, 24, 16, 40));
}

}  // namespace
}  // namespace heapwright::sim
