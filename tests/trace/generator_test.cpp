#include "heapwright/trace/generator/generator.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/trace/memory.hpp"
#include "support/errors.hpp"

namespace heapwright::trace {
namespace {

std::vector<Event> events_of(const GeneratorOptions& options, Parts parts = kEverything) {
  return MemoryTrace::read(*generate(options, parts)).events;
}

heap::Summary summary_of(const GeneratorOptions& options) {
  return heap::summarize([&](Parts parts) { return heap::add_lifetimes(generate(options), parts); });
}

TEST(Generator, MakesExactlyTheEventsAskedFor) {
  for (const std::uint64_t events : {0, 1, 511, 512, 513, 5000}) {
    EXPECT_EQ(events_of({.events = events}).size(), events);
  }
}

TEST(Generator, TheSeedDecidesTheTrace) {
  EXPECT_TRUE(events_of({.events = 3000, .seed = 5}) == events_of({.events = 3000, .seed = 5}));
  EXPECT_FALSE(events_of({.events = 3000, .seed = 5}) == events_of({.events = 3000, .seed = 6}));
}

TEST(Generator, LeavesOutThePartsNotAskedFor) {
  auto events = events_of({.events = 3000});
  std::erase_if(events, [](const Event& event) { return part_of(event.op) > kGraph; });
  EXPECT_TRUE(events_of({.events = 3000}, kGraph) == events);
}

TEST(Generator, HasThreadsArraysNullStoresCopiesAndCycles) {
  const auto trace = MemoryTrace::read(*generate({.events = 20000, .threads = 7}));
  std::set<ThreadId> threads;
  std::set<std::pair<ObjectId, ObjectId>> edges;
  std::map<std::string, int> counts;
  for (const Event& event : trace.events) {
    threads.insert(event.thread);
    if (event.op == Op::kCopy) ++counts["copies"];
    if (event.op == Op::kAllocate) {
      const Class& type = trace.catalog.class_of(event.site());
      if (type.kind != ClassKind::kInstance) ++counts["arrays"];
      ASSERT_GE(event.size(), 16 + 8 * type.slot_count(event)) << "GarCoSim's size rule";
    }
    if (event.op != Op::kStore) continue;
    if (event.target() == ObjectId::kNull) ++counts["null stores"];
    if (edges.contains({event.target(), event.object})) ++counts["cycles"];
    edges.emplace(event.object, event.target());
  }
  EXPECT_EQ(threads.size(), 7);
  for (const char* what : {"copies", "arrays", "null stores", "cycles"}) EXPECT_GT(counts[what], 10) << what;
}

TEST(Generator, MostObjectsDieYoungAndTheLiveSizeLevelsOff) {
  constexpr Bytes kLive = 64 * kKiB;
  const auto summary = summary_of({.events = 300000, .live_size = kLive});
  std::uint64_t young = 0;
  for (std::size_t bits = 0; bits <= 13; ++bits) young += summary.lifetimes.at(bits).objects;
  EXPECT_GT(young, summary.total.allocated.objects * 3 / 4) << "die within 8 KB of allocation";
  EXPECT_GT(summary.total.allocated.bytes, 20 * kLive);
  EXPECT_GT(summary.peak.live_bytes, kLive / 2);
  EXPECT_LT(summary.peak.live_bytes, kLive * 2);
}

TEST(Generator, ThePlainFormHasTheSameHeap) {
  for (const auto mix : {GeneratorOptions::Mix::kProgram, GeneratorOptions::Mix::kGarcosim}) {
    const auto full = summary_of({.events = 30000, .mix = mix});
    const auto plain = summary_of({.events = 30000, .mix = mix, .plain = true});
    EXPECT_EQ(plain.total.allocated.bytes, full.total.allocated.bytes);
    EXPECT_EQ(plain.peak.live_bytes, full.peak.live_bytes);
    EXPECT_EQ(plain.peak.clock, full.peak.clock);
  }
}

TEST(Generator, ArraysAreAsLongAsAllowed) {
  const auto longest_bytes = [](Bytes max_array) {
    const auto trace = MemoryTrace::read(
        *generate({.events = 50000, .live_size = kMiB, .max_array = max_array}, kAllocations));
    std::uint32_t longest = 0;
    for (const Event& event : trace.events) {
      if (trace.catalog.class_of(event.site()).name == "byte[]") longest = std::max(longest, event.count);
    }
    return longest;
  };
  EXPECT_EQ(longest_bytes(100), 100);
  EXPECT_GT(longest_bytes(kMiB), 512);
}

TEST(Generator, RefusesALiveSizeOutOfRange) {
  EXPECT_EQ(testing::error_of([] { generate({.live_size = 100}); }),
            "the live size must be between 4.00 KB and 4.00 GB");
}

}  // namespace
}  // namespace heapwright::trace
