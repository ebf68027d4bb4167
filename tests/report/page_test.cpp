#include "heapwright/report/page.hpp"

#include <gmock/gmock.h>

#include "heapwright/report/key_points.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr Bytes kHuge = Bytes{1} << 62;

/// Entries that lead by one measure trail by the others, so that no two rankings share a row.
heap::Usage usage_of(std::size_t index) {
  const auto measure = [&](std::size_t which) { return index % 4 == which ? kHuge : kHuge / 2; };
  return {{measure(0), measure(1)}, {1, measure(2)}, {1, measure(3)}};
}

TEST(Page, StaysUnderFiveMegabytesAtItsWorst) {
  const std::string name(3000, '<');
  const trace::Frame frame{name, name, 1};
  heap::Summary summary;
  summary.total = usage_of(0);
  summary.duration = std::chrono::microseconds(1);
  summary.timeline.assign(heap::Summary::kMaxTimeline, {kHuge, std::chrono::microseconds(kHuge), kHuge});
  for (std::size_t i = 0; i < 1000; ++i) {
    summary.classes.push_back({name, usage_of(i)});
    summary.sites.push_back({name, frame, frame, usage_of(i)});
    summary.lines.push_back({frame, usage_of(i), name, kHuge});
    summary.threads.push_back({name, kHuge, {kHuge, kHuge}});
    summary.header.properties[name + std::to_string(i)] = name;
    summary.ending.warnings.push_back(name);
  }
  sim::Result replay{.failure = name};
  replay.timeline.assign(sim::kMaxTimelinePoints, {kHuge, kHuge});
  replay.occupancy.snapshots.assign(sim::OccupancyMap::kMaxSnapshots,
                                    {kHuge, std::vector<std::uint8_t>(sim::OccupancyMap::kMaxCells, 100)});

  const std::string html = page(name, summary, {.replays = std::vector(12, replay)});
  EXPECT_GT(html.size(), 4'000'000) << "this is no longer the worst case";
  EXPECT_LT(html.size(), 5'000'000);
  EXPECT_THAT(html, HasSubstr("lists 976 more"));
}

TEST(Page, KeepsAClassThatLeadsOnlyInWhatIsLive) {
  heap::Summary summary;
  summary.classes.assign(500, {"Churn", {{10, 1000}, {1, 1}, {1, 1}}});
  summary.classes.push_back({"Minor", {{1, 1}}});
  summary.classes.push_back({"Leak", {{1, 9}, {}, {1, 9}}});
  const std::string html = page("trace", summary, {});
  EXPECT_THAT(html, HasSubstr(R"("name":"Leak")"));
  EXPECT_THAT(html, Not(HasSubstr(R"("name":"Minor")")));
}

TEST(KeyPoints, ANameCannotSteerTheTerminal) {
  heap::Summary summary;
  summary.total.allocated = {1, 16};
  summary.lines = {{{"App\x1b[2J.main"}, summary.total}};
  summary.ending.warnings = {"Bell\a"};
  const std::string text = key_points_text(summary, {});
  EXPECT_THAT(text, HasSubstr("App\\x1b[2J.main, with 100%"));
  EXPECT_THAT(text, HasSubstr("Warning: Bell\\x07"));
}

TEST(KeyPoints, ExplainWhatFragmentationDoes) {
  heap::Summary summary;
  summary.total.allocated = {1, 16};
  const auto text = [&](Bytes heap_bytes, sim::Outcome outcome) {
    const sim::Result replay{.collector = "mark-sweep", .heap_bytes = heap_bytes, .outcome = outcome};
    return key_points_text(summary, {{{"mark-sweep", 100}}, {replay}});
  };
  EXPECT_THAT(text(120, sim::Outcome::kOutOfMemory), HasSubstr("runs out in the larger heap of 120 B"));
  EXPECT_THAT(text(80, sim::Outcome::kOutOfMemory), Not(HasSubstr("runs out")));
  summary.peak.live_bytes = 50;
  EXPECT_THAT(text(120, sim::Outcome::kOk), Not(HasSubstr("Fragmentation")));
  summary.peak.live_bytes = 49;
  EXPECT_THAT(text(120, sim::Outcome::kOk), HasSubstr("Fragmentation is why mark-sweep needs so much"));
}

TEST(Words, ShorteningKeepsBothEndsAndSplitsNoLetter) {
  EXPECT_EQ(shortened("abcdef", 6), "abcdef");
  EXPECT_EQ(shortened("abcdefg", 6), "abc…efg");
  EXPECT_EQ(shortened("ääää", 6), "ä…ä");
}

}  // namespace
}  // namespace heapwright::report
