#include <fmt/core.h>

#include "heapwright/heap/summary.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/heap_needs.hpp"
#include "random_scripts.hpp"

namespace heapwright::sim {
namespace {

using testing::generated;
using testing::Script;
using testing::tangled;

std::vector<Tuning> tunings_of(std::string_view name) {
  std::vector<Tuning> tunings{{}};
  if (name != "immix" && name != "regions" && name != "sogc") {
    for (const auto kind : {AllocatorKind::kFirstFit, AllocatorKind::kNextFit, AllocatorKind::kSegregated,
                            AllocatorKind::kBump}) {
      tunings.push_back({.allocator = kind});
      if (name == "mark-compact") tunings.push_back({.allocator = kind, .compact_above = 0.8});
      if (name == "generational") {
        tunings.push_back({.allocator = kind, .barrier = Barrier::kCards, .compact_above = 0.8});
      }
    }
  }
  if (name != "concurrent")
    tunings.insert(tunings.end(), {{.order = Order::kDepthFirst}, {.order = Order::kHierarchical}});
  if (name == "generational") tunings.push_back({.barrier = Barrier::kCards});
  if (name == "generational" || name == "regions") {
    tunings.insert(tunings.end(), {{.tenuring_age = 1}, {.nursery = 2000, .tenuring_age = 4}});
  }
  if (name == "regions")
    tunings.insert(tunings.end(), {{.region_size = 1024}, {.mark_at = 0, .mark_rate = 0.5}});
  if (name == "thread-local") tunings.push_back({.nursery = 300});
  if (name == "refcount")
    tunings.insert(tunings.end(), {{.cycles = Cycles::kBackupTrace}, {.cycles = Cycles::kNone}});
  if (name == "concurrent") {
    for (const Barrier barrier : {Barrier::kSnapshot, Barrier::kIncrementalUpdate}) {
      tunings.insert(tunings.end(),
                     {{.barrier = barrier, .mark_at = 0.1}, {.barrier = barrier, .mark_rate = 0.2}});
    }
  }
  return tunings;
}

class EveryCollector : public ::testing::TestWithParam<CollectorType> {
 protected:
  static std::string name() { return std::string(GetParam().name); }
};

TEST_P(EveryCollector, PassesVerificationHoweverItIsTuned) {
  std::uint64_t seed = 0;
  int finished_after_collecting = 0;
  const std::vector<Tuning> tunings = tunings_of(name());
  for (const Tuning& tuning : tunings) {
    for (const Script& script : {generated(++seed), tangled(++seed)}) {
      const heap::Summary summary = heap::summarize(script.opener());
      for (const double multiple : {1.3, 2.2, 4.0}) {
        SCOPED_TRACE(fmt::format("seeds to {}, heap {}x", seed, multiple));
        const Result result =
            script.run({.collector = name(),
                        .heap_bytes = Size{.multiple = multiple}.resolve(summary.peak.live_bytes),
                        .tuning = tuning,
                        .watermark = seed % 3 == 0 ? std::optional(0.8) : std::nullopt,
                        .final_collection = true});
        EXPECT_EQ(result.totals.work.objects_freed + result.objects_at_end, result.objects);
        if (result.outcome != Outcome::kOk || tuning.cycles == Cycles::kNone) continue;
        EXPECT_EQ(result.objects_at_end, summary.total.live_at_end.objects);
        finished_after_collecting +=
            result.totals.work.objects_freed > result.collections.back().work.objects_freed ||
            name() == "refcount";
      }
    }
  }
  EXPECT_GE(finished_after_collecting, tunings.size());
}

TEST_P(EveryCollector, GivesTheSameResultTwice) {
  const Script script = tangled(1);
  const Options options{.collector = name(), .heap_bytes = 60 * kKiB};
  const Result first = simulate(script.opener(), options);
  const Result second = script.run(options);
  EXPECT_EQ(first.totals.work, second.totals.work);
  EXPECT_EQ(first.timeline, second.timeline);
}

TEST_P(EveryCollector, CopesWithHeapsOfAnySize) {
  const Script script = generated(1);
  for (const Bytes size : {0, 1, 7, 100, 1000}) {
    EXPECT_EQ(script.run({.collector = name(), .heap_bytes = size}).outcome, Outcome::kOutOfMemory);
  }
  const Options vast{
      .collector = name(), .heap_bytes = Bytes{1} << 50, .final_collection = true, .occupancy_map = true};
  EXPECT_EQ(script.run(vast).outcome, Outcome::kOk);
}

INSTANTIATE_TEST_SUITE_P(Sim, EveryCollector,
                         ::testing::ValuesIn(collector_types().begin(), collector_types().end()),
                         [](const auto& each) {
                           std::string name(each.param.name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(HeapNeeds, AreWhereTheCollectorsStopRunningOut) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Script script = generated(seed);
    const Bytes peak = heap::peak_live_bytes(script.opener());
    for (const auto& [collector, need, exact] : heap_needs(script.opener(), peak)) {
      SCOPED_TRACE(fmt::format("{}, seed {}", collector, seed));
      const auto finishes = [&, &name = collector](Bytes size) {
        return simulate(script.opener(), {.collector = name, .heap_bytes = size}).outcome == Outcome::kOk;
      };
      EXPECT_TRUE(finishes(need));
      const auto below = static_cast<Bytes>(static_cast<double>(need) / (1 + kHeapNeedTolerance));
      EXPECT_FALSE(exact ? finishes(need - 1) : finishes(below) && finishes(below + 1));
    }
  }
}

/// A list that grows at its head and is then let go, made as it is read.
class LongList final : public trace::Source {
 public:
  explicit LongList(std::uint64_t length) : length_(length) {}

  std::span<const trace::Event> next() override {
    using trace::Event;
    batch_.clear();
    for (; made_ <= length_ && batch_.size() < 1000; ++made_) {
      const ObjectId node{made_ + 1};
      const ObjectId head{made_};
      batch_.push_back(Event::allocate({}, node, {}, 16, 1));
      if (made_ < length_)
        batch_.insert(batch_.end(), {Event::store({}, node, 0, head), Event::root_add({}, node)});
      if (made_ == length_) batch_.push_back(Event::static_store({}, {}, head));
      if (made_ > 0) batch_.push_back(Event::root_drop({}, head));
      if (made_ == length_) batch_.push_back(Event::static_store({}, {}, ObjectId::kNull));
    }
    return batch_;
  }
  [[nodiscard]] const trace::Header& header() const override { return empty_.header; }
  [[nodiscard]] const trace::Catalog& catalog() const override { return empty_.catalog; }
  [[nodiscard]] const trace::Ending& ending() const override { return empty_.ending; }
  [[nodiscard]] std::uint64_t event_count() const override { return 4 * made_; }
  [[nodiscard]] double fraction() const override { return 0; }
  [[nodiscard]] std::string locate(const trace::Event& /*event*/) const override { return "the list"; }

 private:
  std::uint64_t length_;
  std::uint64_t made_ = 0;
  trace::MemoryTrace empty_;
  std::vector<trace::Event> batch_;
};

TEST_P(EveryCollector, TracesAndFreesAListOfMillions) {
#ifdef NDEBUG
  constexpr std::uint64_t kLength = 10'000'000;
#else
  constexpr std::uint64_t kLength = 500'000;  // Debug frames are larger, and the run far slower.
#endif
  // The watermark sets off a full collection when the list is nearly whole.
  const bool halved = name() == "semispace";
  const Options options{.collector = name(),
                        .heap_bytes = kLength * 16 * (halved ? 4 : 2),
                        .tuning = {.order = halved ? std::optional(Order::kDepthFirst) : std::nullopt},
                        .watermark = 0.499,
                        .final_collection = true};
  const Result result = simulate([&](trace::Parts) { return std::make_unique<LongList>(kLength); }, options);
  EXPECT_EQ(result.outcome, Outcome::kOk);
  EXPECT_EQ(result.totals.work.objects_freed, kLength + 1);
  EXPECT_GT(result.totals.work.objects_marked, kLength / 10 * 9);
}

}  // namespace
}  // namespace heapwright::sim
