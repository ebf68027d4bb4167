// The heap that a trace ends with, against the JVM's own.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "heaps.hpp"
#include "heapwright/record/recording.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "jdks.hpp"

namespace heapwright::testing {
namespace {

using record::Detail;
using ::testing::IsEmpty;
using Tally = std::map<std::string, std::uint64_t>;
using Words = std::vector<std::string>;

std::uint64_t total(const Tally& tally) {
  std::uint64_t sum = 0;
  for (const auto& [name, count] : tally) sum += count;
  return sum;
}

Tally about(const std::string& package, Tally tally) {
  std::erase_if(tally, [&](const auto& entry) { return entry.first.find(package) == std::string::npos; });
  return tally;
}

std::string describe(const Tally& tally) { return fmt::format("{}", tally); }

/// What `heap` has and `other` lacks, by class.
struct Excess {
  Excess(const Heap& heap, const Heap& other) {
    for (const auto& [identity, object] : heap.objects) {
      bytes += object.size;
      const auto same = other.objects.find(identity);
      if (same == other.objects.end() || same->second.type != object.type) ++objects[object.type];
      if (same != other.objects.end() && same->second.size != object.size) ++resized[object.type];
    }
    std::vector<Heap::Edge> extra;
    std::ranges::set_difference(heap.edges, other.edges, std::back_inserter(extra));
    for (const auto& [holder, target, index] : extra) {
      ++edges[(holder == 0 ? "static" : heap.objects.at(holder).type) + " > " + heap.objects.at(target).type];
    }
  }

  Bytes bytes = 0;
  Tally objects;
  Tally resized;
  Tally edges;
};

class HeapWalk : public JdkTest {
 protected:
  /// Records a program, and checks the whole heap and, exactly, the classes of `package`.
  void check(const Words& arguments, const record::Settings& settings, const std::string& package) {
    const auto walk = folder_.path() / "walk";
    Words command{GetParam().java(), "-Xmx256m",
                  fmt::format("-agentpath:{}={}", HEAP_WALK_LIBRARY, walk.string())};
    command.insert(command.end(), arguments.begin(), arguments.end());
    record::Recording recording({command, settings, record::installed_agent(), trace_});
    recording.wait_for_events();
    std::vector<record::Identity> identities{0};
    const auto finished = recording.finish(
        no_progress, [&](record::Identity identity, ObjectId) { identities.push_back(identity); });
    ASSERT_EQ(finished.ending.exit_status, 0);
    EXPECT_THAT(finished.ending.warnings, IsEmpty());

    const Heap real = read_heap_walk(walk);
    const Heap traced = rebuild_heap(trace_, identities);
    const Excess missing(real, traced);
    const Excess stale(traced, real);
    const auto edges = static_cast<double>(real.edges.size());
    fmt::print("live bytes {} of {}; of {} edges, {} missing and {} stale\n", stale.bytes, missing.bytes,
               edges, total(missing.edges), total(stale.edges));
    ASSERT_GT(edges, 10'000);
    EXPECT_NEAR(static_cast<double>(stale.bytes) / static_cast<double>(missing.bytes), 1, 0.01)
        << describe(missing.objects) << describe(stale.objects);
    // A late start misses what the VM keeps for the call sites that it has already linked.
    const double unseen = settings.delay_ms == 0 ? 0 : 1000;
    EXPECT_LT(total(missing.edges), 0.0005 * edges + unseen) << describe(missing.edges);
    EXPECT_LT(total(stale.edges), 0.0005 * edges) << describe(stale.edges);
    for (const Tally& tally : {missing.objects, stale.objects, missing.edges, stale.edges, stale.resized}) {
      EXPECT_THAT(about(package, tally), IsEmpty());
    }
  }

  void check_workout(Words flags, const record::Settings& settings) {
    const auto count = folder_.path() / "count";
    // So that the last results all come from the optimizing compiler's code.
    flags.insert(flags.end(), {"-Xbatch", "-XX:CompileThresholdScaling=0.1", "-cp", PROGRAMS_JAR,
                               "app.Workout", count, "3000"});
    check(flags, settings, settings.delay_ms == 0 ? "app." : "app.Workout$Item");
    if (settings.delay_ms != 0) return;
    std::uint64_t items = 0;
    const auto source = trace::native::open(trace_, trace::kAllocations);
    for_each_event(*source, no_progress, [&](const trace::Event& event) {
      if (source->catalog().class_of(event.site()).name == "app.Workout$Item") ++items;
    });
    EXPECT_EQ(std::to_string(items), read_file(count));
  }

  std::filesystem::path trace_ = folder_.path() / "trace.hwt";
};

TEST_P(HeapWalk, AgreesWithUses) { check_workout({"-XX:+UseG1GC"}, {}); }

TEST_P(HeapWalk, AgreesWithoutUses) { check_workout({"-XX:+UseSerialGC"}, {.detail = Detail::kStores}); }

TEST_P(HeapWalk, AgreesWhenStartedWhileThreadsRun) {
  check_workout({"-XX:+UseParallelGC"}, {.detail = Detail::kStores, .delay_ms = 700, .calls = true});
}

TEST_P(HeapWalk, AgreesUnmergedInAnotherLayout) {
  const std::map<int, Words> layouts{{17, {"-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"}},
                                     {21, {"-XX:+UseZGC", "-XX:ObjectAlignmentInBytes=16"}},
                                     {25, {"-XX:+UseCompactObjectHeaders"}}};
  check_workout(layouts.at(GetParam().version), {.detail = Detail::kUnmerged});
}

TEST_P(HeapWalk, AgreesOnH2) {
  check({"-cp", "/usr/share/java/h2.jar", "org.h2.tools.RunScript", "-url",
         "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE", "-script",
         std::string(SOURCE_FOLDER) + "/examples/shop.sql"},
        {.detail = Detail::kStores}, "org.h2.");
}

ON_EACH_JDK(HeapWalk);

}  // namespace
}  // namespace heapwright::testing
