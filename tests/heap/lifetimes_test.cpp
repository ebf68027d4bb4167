#include "heapwright/heap/lifetimes.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "heapwright/base/random.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "heapwright/trace/memory.hpp"
#include "support/errors.hpp"

namespace heapwright::heap {
namespace {

using ::testing::HasSubstr;
using trace::Event;
using trace::MemoryTrace;
using trace::Op;
using Ids = std::set<ObjectId>;
/// By object: how many allocations precede its death.
using Deaths = std::map<ObjectId, std::uint64_t>;

constexpr ThreadId kThread{1};

std::vector<ObjectId> mentioned_by(const Event& event) {
  if (event.op == Op::kStore || event.op == Op::kCopy || event.op == Op::kStaticStore) {
    return {event.object, event.target()};
  }
  return {event.object};
}

/// Frees nothing, and traces the whole heap at every allocation.
class Oracle {
 public:
  enum Zombies { kKept, kIgnored };

  Oracle(const MemoryTrace& trace, Zombies treatment) : catalog_(trace.catalog) {
    for (const Event& event : trace.events) {
      if (treatment == kKept && event.op != Op::kAllocate) {
        for (const ObjectId id : mentioned_by(event)) last_mention_[id] = &event;
      }
    }
    for (const Event& event : trace.events) {
      if (event.op == Op::kAllocate) judge(&event);
      if (event.op != Op::kDeath) apply(event);
    }
    judge(trace.events.data() + trace.events.size());
  }

  Deaths deaths;
  Ids zombies;

 private:
  void apply(const Event& event) {
    for (const ObjectId id : mentioned_by(event)) {
      if (unreached_once_.contains(id)) zombies.insert(id);
    }
    if (event.op == Op::kAllocate) {
      const trace::Class& type = catalog_.class_of(event.site());
      objects_[event.object] = {&type, std::vector<ObjectId>(type.slot_count(event))};
      alive_.insert(event.object);
    } else if (event.op == Op::kStore) {
      objects_.at(event.object).slots.at(event.slot) = event.target();
    } else if (event.op == Op::kCopy) {
      const auto from = objects_.at(event.target()).slots;
      std::copy_n(&from.at(event.index), event.count, &objects_.at(event.object).slots.at(event.slot));
    } else if (event.op == Op::kStaticStore) {
      statics_[event.field()] = event.target();
    } else if (event.op == Op::kRootAdd) {
      roots_.insert(event.object);
    } else if (event.op == Op::kRootDrop) {
      roots_.erase(roots_.find(event.object));
    }
  }

  void reach(ObjectId id, Ids& reached) const {
    if (id == ObjectId::kNull || !reached.insert(id).second) return;
    const Object& object = objects_.at(id);
    for (std::uint32_t slot = 0; slot < object.slots.size(); ++slot) {
      if (keeps_alive(object.type->strength(slot))) reach(object.slots[slot], reached);
    }
  }

  void judge(const Event* now) {
    Ids reached;
    for (const ObjectId id : roots_) reach(id, reached);
    for (const auto& [field, id] : statics_) reach(id, reached);
    std::ranges::set_difference(alive_, reached, std::inserter(unreached_once_, unreached_once_.end()));
    for (const ObjectId id : alive_) {
      if (last_mention_.contains(id) && last_mention_[id] > now) reach(id, reached);
    }
    for (const ObjectId id : alive_) {
      if (!reached.contains(id)) deaths[id] = objects_.size();
    }
    alive_ = reached;
  }

  struct Object {
    const trace::Class* type;
    std::vector<ObjectId> slots;
  };

  const trace::Catalog& catalog_;
  std::map<ObjectId, const Event*> last_mention_;
  std::map<ObjectId, Object> objects_;
  std::multiset<ObjectId> roots_;
  std::map<StaticId, ObjectId> statics_;
  Ids alive_;
  Ids unreached_once_;
};

Deaths deaths_in(const MemoryTrace& trace) {
  Deaths deaths;
  std::uint64_t allocations = 0;
  for (const Event& event : trace.events) {
    if (event.op == Op::kAllocate) ++allocations;
    if (event.op == Op::kDeath) {
      EXPECT_TRUE(deaths.emplace(event.object, allocations).second);
    }
  }
  return deaths;
}

/// Its objects have two slots.
struct Script : MemoryTrace {
  Script() {
    catalog.threads.add({"main"});
    catalog.statics.add({});
  }

  ObjectId allocate() {
    events.push_back(Event::allocate(kThread, ObjectId{++objects}, SiteId::kNone, 32, 2));
    return ObjectId{objects};
  }
  [[nodiscard]] trace::Opener kept() const {
    return keep_zombies([this](trace::Parts parts) { return open(parts); });
  }

  std::uint64_t objects = 0;
};

/// Mentions recent objects, with no regard to whether they are alive.
Script careless_trace(std::uint64_t seed) {
  Script script;
  Random random(seed);
  std::vector<ObjectId> roots;
  script.allocate();
  const auto recent = [&] {
    return ObjectId{script.objects - random.skewed_below(std::min<std::uint32_t>(script.objects, 12))};
  };
  for (int step = 0; step < 1000; ++step) {
    const std::uint32_t choice = random.below(100);
    const ObjectId id = recent();
    if (choice < 20) {
      script.allocate();
    } else if (choice < 55) {
      script.events.push_back(
          Event::store(kThread, id, choice % 2, choice < 25 ? ObjectId::kNull : recent()));
    } else if (choice < 58) {
      script.events.push_back(Event::copy(kThread, id, choice % 2, recent(), 0, 2 - choice % 2));
    } else if (choice < 62) {
      script.events.push_back(Event::static_store(kThread, StaticId{1}, id));
    } else if (choice < 74) {
      script.events.push_back(Event::root_add(kThread, roots.emplace_back(id)));
    } else if (choice < 90 && !roots.empty()) {
      std::swap(roots[random.below(roots.size())], roots.back());
      script.events.push_back(Event::root_drop(kThread, roots.back()));
      roots.pop_back();
    } else {
      script.events.push_back(Event::use(kThread, id));
    }
  }
  return script;
}

TEST(Lifetimes, AgreeWithTracingAtEveryAllocation) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const trace::GeneratorOptions options{.events = 8000, .seed = seed};
    const Oracle oracle(MemoryTrace::read(*trace::generate(options)), Oracle::kIgnored);
    const auto finished = MemoryTrace::read(*add_lifetimes(trace::generate(options)));
    EXPECT_GT(oracle.deaths.size(), 1000);
    EXPECT_EQ(deaths_in(finished), oracle.deaths) << "seed " << seed;
    EXPECT_TRUE(finished.header.has(trace::kHasLifetimes));
    EXPECT_THAT(oracle.zombies, ::testing::IsEmpty());
  }
}

TEST(Lifetimes, ZombiesLastUntilTheirLastMentionAndAreCounted) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    const Script script = careless_trace(seed);
    const Oracle oracle(script, Oracle::kKept);
    ASSERT_GT(oracle.zombies.size(), 20);
    const trace::Opener open = script.kept();
    std::set<std::uint64_t> event_counts;
    for (const trace::Parts parts : {trace::kEverything, trace::kGraph | trace::kDeaths}) {
      const auto source = open(parts);
      const auto finished = MemoryTrace::read(*source);
      EXPECT_EQ(deaths_in(finished), oracle.deaths);
      EXPECT_EQ(finished.ending.zombies, oracle.zombies.size());
      EXPECT_EQ(Oracle(finished, Oracle::kIgnored).deaths, oracle.deaths)
          << "its roots alone must give the same";
      event_counts.insert(source->event_count());
    }
    EXPECT_EQ(event_counts.size(), 1);
  }
}

TEST(Lifetimes, AStructureThatKeepsComingBackIsNotCopiedEachTime) {
  Script script;
  ObjectId head = script.allocate();
  for (int node = 0; node < 30000; ++node) {
    script.events.push_back(Event::root_add(kThread, head));
    const ObjectId next = script.allocate();
    script.events.push_back(Event::store(kThread, next, 0, head));
    script.events.push_back(Event::root_drop(kThread, std::exchange(head, next)));
    script.allocate();
  }
  const auto finished = MemoryTrace::read(*script.kept()(trace::kDeaths));
  EXPECT_THAT(finished.ending.warnings, ::testing::ElementsAre(HasSubstr("lower bound")));
  const Deaths deaths = deaths_in(finished);
  EXPECT_EQ(deaths.size(), script.objects);
  EXPECT_EQ(deaths.at(ObjectId{1}), script.objects - 1);
}

TEST(Lifetimes, RejectsWhatMakesNoSense) {
  const auto error_after_two_allocations = [](const Event& event) {
    Script script;
    script.allocate();
    script.allocate();
    script.events.push_back(event);
    return testing::error_of([&] { MemoryTrace::read(*add_lifetimes(script.open())); });
  };
  const ObjectId second{2};
  EXPECT_EQ(error_after_two_allocations(Event::use(kThread, ObjectId{1})), "event 3: object 1 is dead");
  EXPECT_EQ(error_after_two_allocations(Event::root_drop(kThread, second)),
            "event 3: object 2 has no root to drop");
  EXPECT_THAT(error_after_two_allocations(Event::store(kThread, second, 2, second)),
              HasSubstr("event 3: slot 2 is out of range"));
  EXPECT_THAT(error_after_two_allocations(Event::copy(kThread, second, 1, second, 0, 2)),
              HasSubstr("slot 2 is out of range"));
}

}  // namespace
}  // namespace heapwright::heap
