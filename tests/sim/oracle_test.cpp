#include "heapwright/sim/collector.hpp"
#include "heapwright/sim/space.hpp"
#include "heapwright/sim/tracer.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "script.hpp"

namespace heapwright::sim {
namespace {

using ::testing::ContainsRegex;
using testing::Script;
using trace::Event;

enum class Fault : std::uint8_t {
  kNone,
  kSkipsASlot,
  kSkipsARoot,
  kLeaks,
  kOverlaps,
  kStrays,
  kMovesOnto,
  kHurries
};

/// Mark-sweep with one thing wrong.
template <Fault kFault>
class Faulty final : public Collector {
 public:
  Faulty(Heap& heap, Settings& /*settings*/)
      : Collector(heap, {.stores = true}), space_(heap, AllocatorKind::kFirstFit, 0, heap.size()) {}

  Address allocate(Object& object, ThreadId /*thread*/) override {
    const Address address = space_.allocate(object);
    if (address == kNoRoom || raw(object.id()) != 50) return address;
    return kFault == Fault::kOverlaps ? address - 1 : kFault == Fault::kStrays ? heap_.size() - 1 : address;
  }
  FreeSpace free_space() override { return space_.free_space(); }

  void on_store(Object& /*holder*/, std::uint32_t /*slot*/, Object* old_target, Object* /*target*/) override {
    if (kFault == Fault::kHurries && old_target != nullptr) heap_.free(*old_target);
  }

  Scope collect(const Demand& /*demand*/) override {
    std::vector<Object*> grey;
    const auto shade = [&](Object& object) {
      if (heap_.mark(object)) grey.push_back(&object);
    };
    bool first = true;
    heap_.scan_roots([&](Object& root) {
      if (!std::exchange(first, false) || kFault != Fault::kSkipsARoot) shade(root);
    });
    for (std::size_t next = 0; next < grey.size(); ++next) {
      const std::size_t count = grey[next]->slots().size();
      heap_.scan(*grey[next], 0, count - (kFault == Fault::kSkipsASlot && count > 0 ? 1 : 0), shade);
    }
    if (kFault == Fault::kLeaks) {
      for (Object* object : heap_.objects()) heap_.mark(*object);
    }
    if (kFault == Fault::kMovesOnto) heap_.move(*grey[0], grey[1]->address());
    space_.sweep();
    return kFullCollection;
  }

 private:
  Space space_;
};

Script generated() {
  return {trace::MemoryTrace::read(*trace::generate({.events = 20'000, .seed = 3, .live_size = 8 * kKiB}))};
}

template <Fault kFault>
std::string failure_of(const Script& script) {
  const Result result = simulate(script.opener(), collector_type<Faulty<kFault>>("faulty", ""),
                                 {.heap_bytes = 48 * kKiB, .final_collection = true, .verify = true});
  EXPECT_EQ(result.outcome, result.failure.empty() ? Outcome::kOk : Outcome::kVerifyFailed);
  EXPECT_EQ(result.verified, result.failure.empty());
  return result.failure;
}

TEST(Oracle, CatchesBrokenCollectorsWithOrWithoutTheTracesDeaths) {
  Script script = generated();
  for (int pass = 0; pass < 2; ++pass, script.add_deaths()) {
    EXPECT_EQ(failure_of<Fault::kNone>(script), "");
    EXPECT_THAT(failure_of<Fault::kSkipsASlot>(script),
                ContainsRegex("^event .* reachable: object .* holds it"));
    EXPECT_THAT(failure_of<Fault::kSkipsARoot>(script), ContainsRegex("reachable: a root holds it"));
    EXPECT_THAT(failure_of<Fault::kLeaks>(script), ContainsRegex("left object .* which is garbage"));
    EXPECT_THAT(failure_of<Fault::kOverlaps>(script), ContainsRegex("object 50 .* overlaps object 49"));
    EXPECT_THAT(failure_of<Fault::kStrays>(script), ContainsRegex("object 50 .* outside the heap"));
    EXPECT_THAT(failure_of<Fault::kMovesOnto>(script), ContainsRegex("overlaps"));
    EXPECT_THAT(failure_of<Fault::kHurries>(script), ContainsRegex("between allocations"));
  }
}

TEST(Oracle, CatchesCollectorsWithoutTheirBarriers) {
  const Script script = generated();
  for (const char* collector : {"generational", "regions"}) {
    const Options options{
        .collector = collector, .heap_bytes = 24 * kKiB, .tuning = {.barrier = Barrier::kNone}};
    EXPECT_THAT(simulate(script.opener(), options).failure, ContainsRegex("which is reachable")) << collector;
  }
}

TEST(Oracle, CatchesAnObjectHiddenFromConcurrentMarking) {
  Script script;
  const ObjectId black = script.hold(script.make(10, 1));
  const ObjectId large = script.hold(script.make(100));
  const ObjectId grey = script.hold(script.make(100, 1));
  const ObjectId far = script.make(10, 1);
  script.link(grey, 0, far);
  const ObjectId hidden = script.make(10);
  script.link(far, 0, hidden);
  script.litter(7, 50);  // Marking starts at the sixth, and the seventh pays for the first two roots.
  script.link(black, 0, hidden);
  script.link(far, 0, ObjectId::kNull);
  script.drop(large);
  script.litter(6, 50);

  Options options{.collector = "concurrent",
                  .heap_bytes = 1000,
                  .tuning = {.allocator = AllocatorKind::kFirstFit, .mark_at = 0.5, .mark_rate = 1}};
  for (const Barrier barrier : {Barrier::kSnapshot, Barrier::kIncrementalUpdate}) {
    options.tuning.barrier = barrier;
    EXPECT_EQ(script.run(options).totals.work.barrier_hits, 1);
  }
  options.tuning.barrier = Barrier::kNone;
  EXPECT_THAT(simulate(script.opener(), options).failure,
              ContainsRegex("freed object 5, which is reachable: object 1 holds it"));
}

TEST(Oracle, ChecksTheTracesDeaths) {
  Script script;
  script.trace.header.features = trace::kHasLifetimes;
  const ObjectId object = script.hold(script.make(10));
  Script early = script;
  early.trace.events.push_back(Event::death({}, object));
  EXPECT_EQ(failure_of<Fault::kNone>(early),
            "at the end: the trace says that object 1 is dead, but it is reachable");

  script.drop(object);
  EXPECT_EQ(failure_of<Fault::kNone>(script), "at the end: the trace misses the death of object 1");

  script.trace.events.push_back(Event::death({}, object));
  EXPECT_EQ(failure_of<Fault::kNone>(script), "");
  script.trace.events.push_back(Event::use({}, object));
  EXPECT_EQ(failure_of<Fault::kNone>(script), "event 4: the trace uses object 1 after its death");
}

}  // namespace
}  // namespace heapwright::sim
