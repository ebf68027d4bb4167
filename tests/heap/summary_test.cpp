#include "heapwright/heap/summary.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "heapwright/trace/memory.hpp"
#include "support/errors.hpp"

namespace heapwright::heap {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using trace::Event;

/// A trace of births and deaths alone.
class Lives {
 public:
  Lives() {
    trace.header.features = trace::kHasLifetimes;
    thread = trace.catalog.threads.add({"main"});
  }

  SiteId site(const std::string& type, const std::string& method = "App.main", std::uint32_t line = 1) {
    const FrameId frame = trace.catalog.frames.add({method, "App.java", line, true});
    return trace.catalog.sites.add({trace.catalog.classes.add({type}), frame, frame});
  }
  ObjectId allocate(SiteId at, Bytes size) {
    trace.events.push_back(Event::allocate(thread, ObjectId{++objects_}, at, size, 0));
    return ObjectId{objects_};
  }
  void kill(ObjectId object) { trace.events.push_back(Event::death(thread, object)); }
  void mark(std::uint64_t micros) { trace.events.push_back({.op = trace::Op::kTime, .value = micros}); }
  [[nodiscard]] trace::Opener opener() const {
    return [this](trace::Parts parts) { return trace.open(parts); };
  }

  trace::MemoryTrace trace;
  ThreadId thread{};

 private:
  std::uint64_t objects_ = 0;
};

TEST(Summary, MatchesATraceWorkedOutOnPaper) {
  Lives lives;
  const SiteId node = lives.site("Node");
  const SiteId buffer = lives.site("byte[]");
  const ObjectId first = lives.allocate(node, 16);  // Clock 16.
  lives.mark(500);
  const ObjectId big = lives.allocate(buffer, 100);  // Clock 116, and the peak.
  lives.mark(900);
  lives.kill(big);           // Age 0.
  lives.allocate(node, 24);  // Clock 140.
  lives.kill(first);         // Age 124.

  const Summary summary = summarize(lives.opener());
  EXPECT_EQ(summary.events, 5);
  EXPECT_EQ(summary.total, (Usage{{3, 140}, {2, 116}, {1, 24}}));
  EXPECT_EQ(summary.peak, (Moment{116, 500us, 116}));
  EXPECT_EQ(summary.duration, 900us);
  EXPECT_THAT(summary.timeline, ElementsAre(Moment{16, 0us, 16}, summary.peak, Moment{140, 900us, 40}));
  EXPECT_EQ(summary.lifetimes, (std::vector<Volume>{{1, 100}, {}, {}, {}, {}, {}, {}, {1, 16}}));
  ASSERT_EQ(summary.classes.size(), 2);
  EXPECT_EQ(summary.classes[0].name, "byte[]");
  EXPECT_EQ(summary.classes[1].usage, (Usage{{2, 40}, {1, 16}, {1, 24}}));
}

TEST(Summary, MergesWhatReadsTheSame) {
  Lives lives;
  lives.allocate(lives.site("Node", "App.main", 1), 16);
  lives.allocate(lives.site("Node", "App.main", 1), 16);
  lives.thread = lives.trace.catalog.threads.add({"", true});
  lives.allocate(lives.site("Node", "App.main", 2), 40);
  lives.thread = lives.trace.catalog.threads.add({"", true});
  lives.allocate(SiteId::kNone, 8);
  lives.site("Unused");

  const Summary summary = summarize(lives.opener());
  ASSERT_EQ(summary.classes.size(), 2);
  EXPECT_EQ(summary.classes[0].usage.allocated, (Volume{3, 72}));
  EXPECT_EQ(summary.classes[1].name, "(unknown)");
  ASSERT_EQ(summary.sites.size(), 3);
  EXPECT_EQ(summary.sites[0].application_frame.line, 2);
  EXPECT_EQ(summary.sites[1].usage.allocated, (Volume{2, 32}));
  EXPECT_EQ(summary.thread_count, 3);
  EXPECT_EQ(summary.virtual_thread_count, 2);
  ASSERT_EQ(summary.threads.size(), 2);
  EXPECT_EQ(summary.threads[0].threads, 2);
  EXPECT_EQ(summary.threads[0].allocated, (Volume{2, 48}));

  const Summary brief = summarize_without_threads(lives.opener());
  EXPECT_EQ(brief.total, summary.total);
  EXPECT_EQ(brief.thread_count, 3);
  EXPECT_EQ(brief.virtual_thread_count, 2);
  EXPECT_TRUE(brief.threads.empty());
}

TEST(Summary, ChargesALineWithWhatLibrariesAllocateForIt) {
  Lives lives;
  trace::Catalog& catalog = lives.trace.catalog;
  const SiteId own = lives.site("Node", "App.main", 7);
  const FrameId line = catalog.sites[own].frame;
  const ClassId buffer = catalog.classes.add({"byte[]"});
  lives.allocate(own, 50);
  lives.allocate(catalog.sites.add({buffer, catalog.frames.add({"Lib.grow"}), line}), 30);
  lives.allocate(catalog.sites.add({buffer, catalog.frames.add({"Lib.copy"}), line}), 30);
  lives.allocate(catalog.sites.add({buffer, catalog.frames.add({"Lib.start"})}), 8);

  const Summary summary = summarize(lives.opener());
  ASSERT_EQ(summary.lines.size(), 2);
  EXPECT_EQ(summary.lines[0].frame.line, 7);
  EXPECT_EQ(summary.lines[0].usage.allocated, (Volume{3, 110}));
  EXPECT_EQ(summary.lines[0].main_class, "byte[]");
  EXPECT_EQ(summary.lines[0].main_class_bytes, 60);
  EXPECT_EQ(summary.lines[1].frame.method, "");
}

TEST(Summary, AgreesWithANaiveCountOnARandomTrace) {
  struct Object {
    ObjectId id;
    std::string type;
    Bytes size;
    Bytes birth;
  };
  std::mt19937_64 random(7);
  Lives lives;
  const std::vector<std::string> types{"A", "B", "C", "D", "E"};
  std::vector<SiteId> sites(types.size());
  std::ranges::transform(types, sites.begin(), [&](const auto& type) { return lives.site(type); });
  std::vector<Object> live;
  std::map<std::string, Volume> now;
  std::map<std::string, Volume> at_peak;
  std::vector<Volume> ages(64);
  Moment moment;
  Moment peak;
  for (int step = 0; step < 60'000; ++step) {
    const std::size_t kind = random() % types.size();
    const Bytes size = random() % 200;
    moment.clock += size;
    moment.live_bytes += size;
    live.push_back({lives.allocate(sites[kind], size), types[kind], size, moment.clock});
    now[types[kind]] += {1, size};
    if (moment.live_bytes > peak.live_bytes) std::tie(peak, at_peak) = std::tie(moment, now);
    // The heap grows and then shrinks, so some objects die old.
    for (auto deaths = random() % (step < 40'000 ? 2 : 4); deaths > 0 && !live.empty(); --deaths) {
      std::swap(live[random() % live.size()], live.back());
      const Object& dead = live.back();
      lives.kill(dead.id);
      moment.live_bytes -= dead.size;
      now[dead.type] -= {1, dead.size};
      ages[std::bit_width(moment.clock - dead.birth)] += {1, dead.size};
      live.pop_back();
    }
  }

  Summary summary = summarize(lives.opener());
  EXPECT_EQ(summary.peak, peak);
  EXPECT_EQ(peak_live_bytes(lives.opener()), peak.live_bytes);
  ASSERT_EQ(summary.classes.size(), types.size());
  for (const auto& [name, usage] : summary.classes) {
    EXPECT_EQ(usage.live_at_peak, at_peak[name]) << name;
    EXPECT_EQ(usage.live_at_end, now[name]) << name;
  }
  summary.lifetimes.resize(ages.size());
  EXPECT_EQ(summary.lifetimes, ages);
  EXPECT_LE(summary.timeline.size(), Summary::kMaxTimeline);
  EXPECT_GE(summary.timeline.size(), Summary::kMaxTimeline / 2);
  EXPECT_THAT(summary.timeline, Contains(peak));
}

TEST(Summary, OfNothingIsZero) {
  const Summary summary = summarize(Lives().opener());
  EXPECT_EQ(summary.total, Usage{});
  EXPECT_TRUE(summary.timeline.empty() && summary.lifetimes.empty() && !summary.duration);
}

TEST(Summary, RejectsASecondDeathWhetherYoungOrOld) {
  for (const int later : {0, 20'000}) {
    Lives lives;
    const SiteId site = lives.site("Node");
    const ObjectId object = lives.allocate(site, 16);
    for (int i = 0; i < later; ++i) lives.allocate(site, 16);
    lives.kill(object);
    lives.kill(object);
    EXPECT_THAT(testing::error_of([&] { summarize(lives.opener()); }), HasSubstr("object 1 dies twice"));
    EXPECT_THAT(testing::error_of([&] { peak_live_bytes(lives.opener()); }), HasSubstr("dies twice"));
  }
}

TEST(Summary, RefusesATraceWithoutLifetimes) {
  Lives lives;
  lives.trace.header.features = 0;
  EXPECT_THAT(testing::error_of([&] { summarize(lives.opener()); }), HasSubstr("when its objects die"));
}

}  // namespace
}  // namespace heapwright::heap
