#include "heapwright/profile/profile.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "heapwright/base/random.hpp"
#include "heapwright/heap/dominators.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/report/waste_json.hpp"
#include "heapwright/trace/arguments.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "heapwright/trace/memory.hpp"
#include "heapwright/trace/read_ahead.hpp"
#include "support/errors.hpp"

namespace heapwright::profile {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using trace::ClassKind;
using trace::Event;
using trace::MemoryTrace;
using trace::Op;

trace::Opener with_lifetimes(const MemoryTrace& trace) {
  return [&trace](trace::Parts parts) { return heap::add_lifetimes(trace.open(), parts); };
}

Profile profile_of(const MemoryTrace& trace, const Options& options = {}) {
  const trace::Opener open = with_lifetimes(trace);
  return analyze(open, heap::summarize(open), options);
}

HeapView view_of(const MemoryTrace& trace, Bytes time) {
  const trace::Opener open = with_lifetimes(trace);
  return view_heap(open, heap::summarize(open), {}, time);
}

/// The definitions, word for word: it searches the whole heap before every allocation.
class Oracle {
 public:
  struct Object {
    SiteId site{};
    Bytes size = 0;
    Bytes birth = 0;
    std::vector<std::uint64_t> slots;
    std::vector<Bytes> uses;
    std::optional<Bytes> death;
    int roots = 0;

    [[nodiscard]] Phase phase_before(Bytes time) const {
      if (uses.empty()) return Phase::kUnused;
      return time <= uses.front() ? Phase::kLag : time <= uses.back() ? Phase::kUse : Phase::kDrag;
    }
    /// Within a span of the clock.
    [[nodiscard]] Waste waste(Bytes from = 0, Bytes to = ~Bytes{0}) const {
      const auto area = [&](Bytes start, Bytes end) {
        return Area{size} * (std::clamp(end, from, to) - std::clamp(start, from, to));
      };
      const Bytes end = death.value_or(0);
      if (uses.empty()) return {.unused = area(birth, end)};
      return {area(birth, uses.front()), area(uses.front(), uses.back()), area(uses.back(), end)};
    }
  };

  explicit Oracle(const MemoryTrace& trace) : catalog_(trace.catalog) {
    for (const Event& event : trace.events) take(event);
    for (Object& object : objects) object.death = object.death.value_or(clock);
  }

  /// What an allocation that ends at `time` finds, and its own object.
  [[nodiscard]] Phases<Bytes> heap_at(Bytes time) const {
    Phases<Bytes> bytes;
    for (const Object& object : objects) {
      if (object.birth > time || object.death < time) continue;
      const bool is_used_at_once = !object.uses.empty() && object.birth == time && object.uses[0] == time;
      bytes[is_used_at_once ? Phase::kUse : object.phase_before(time)] += object.size;
    }
    return bytes;
  }

  std::vector<Object> objects{1};
  Bytes clock = 0;

 private:
  void take(const Event& event) {
    Object& object = objects[event.op == Op::kAllocate ? 0 : raw(event.object)];
    switch (event.op) {
      case Op::kAllocate:
        collect();
        objects.push_back({event.site(), event.size(), clock += event.size()});
        objects.back().slots.resize(catalog_.class_of(event.site()).slot_count(event));
        return;
      case Op::kStaticStore: statics_[event.field()] = event.value; return;
      case Op::kRootAdd: ++object.roots; return;
      case Op::kRootDrop: --object.roots; return;
      case Op::kStore: object.slots[event.slot] = event.value; break;
      case Op::kCopy: {
        const std::vector<std::uint64_t> from = objects[event.value].slots;
        std::copy_n(from.begin() + event.index, event.count, object.slots.begin() + event.slot);
        if ((event.flags & trace::kNotAUse) == 0) objects[event.value].uses.push_back(clock);
        break;
      }
      default:
        if (part_of(event.op) != trace::kAccesses) return;
    }
    if (event.object != ObjectId::kNull && (event.flags & trace::kNotAUse) == 0) object.uses.push_back(clock);
  }

  void collect() {
    std::vector<char> marked(objects.size());
    std::vector<std::uint64_t> stack;
    for (const auto& [field, value] : statics_) stack.push_back(value);
    for (std::uint64_t id = 1; id < objects.size(); ++id) {
      if (objects[id].roots > 0) stack.push_back(id);
    }
    while (!stack.empty()) {
      const std::uint64_t id = stack.back();
      stack.pop_back();
      if (std::exchange(marked[id], 1) != 0) continue;
      for (std::uint32_t slot = 0; slot < objects[id].slots.size(); ++slot) {
        if (keeps_alive(catalog_.class_of(objects[id].site).strength(slot)))
          stack.push_back(objects[id].slots[slot]);
      }
    }
    for (std::uint64_t id = 1; id < objects.size(); ++id) {
      if (marked[id] == 0 && !objects[id].death) objects[id].death = clock;
    }
  }

  const trace::Catalog& catalog_;
  std::map<StaticId, std::uint64_t> statics_;
};

MemoryTrace random_trace(std::uint64_t seed) {
  using Mix = trace::GeneratorOptions::Mix;
  return MemoryTrace::read(*trace::generate({.events = 4000,
                                             .seed = seed,
                                             .live_size = 8 * kKiB,
                                             .mix = seed % 4 == 0 ? Mix::kGarcosim : Mix::kProgram}));
}

TEST(Profile, EqualsTheOracleOnRandomTraces) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    const MemoryTrace trace = random_trace(seed);
    const Oracle oracle(trace);
    const Profile profile = profile_of(trace, {.top_objects = 5, .snapshots = 6});

    Waste total;
    std::map<std::tuple<std::string, std::string, std::uint32_t>, Waste> expected;
    std::multiset<Area, std::greater<>> amounts;
    for (const Oracle::Object& object : std::span(oracle.objects).subspan(1)) {
      const trace::Frame& frame = trace.catalog.frames[trace.catalog.sites[object.site].frame];
      expected[{trace.catalog.class_of(object.site).name, frame.method, frame.line}] += object.waste();
      total += object.waste();
      amounts.insert(object.waste().wasted());
    }
    ASSERT_TRUE(total.drag > 0 && total.unused > 0 && total.lag > 0);
    EXPECT_TRUE(profile.total.waste == total);
    decltype(expected) found;
    for (const SiteProfile& site : profile.sites)
      found[{site.class_name, site.frame.method, site.frame.line}] += site.tally.waste;
    EXPECT_TRUE(found == expected);
    EXPECT_TRUE(std::ranges::is_sorted(profile.sites, std::greater(),
                                       [](const auto& it) { return it.tally.waste.wasted(); }));

    ASSERT_EQ(profile.objects.size(), 5);
    auto amount = amounts.begin();
    for (const ObjectProfile& object : profile.objects) {
      EXPECT_TRUE(object.waste == oracle.objects[raw(object.id)].waste() &&
                  object.waste.wasted() == *amount++);
    }
    for (std::size_t band = 0; band < profile.bands.size(); band += 7) {
      const Bytes from = band * profile.band_width;
      const Bytes to = std::min(from + profile.band_width, oracle.clock);
      Waste area;
      for (const Oracle::Object& object : oracle.objects) area += object.waste(from, to);
      for (const Phase phase : kPhases)
        EXPECT_EQ(profile.bands[band][phase], average(area[phase], to - from));
    }

    EXPECT_EQ(profile.total.at_peak, oracle.heap_at(profile.peak.clock));
    EXPECT_EQ(profile.heap_at_peak.bytes, profile.total.at_peak);
    const Bytes midway = oracle.objects[oracle.objects.size() / 2].birth;
    EXPECT_EQ(view_of(trace, midway).bytes, oracle.heap_at(midway));
  }
}

TEST(Dominators, AreTheNodesWithoutWhichOthersAreLost) {
  using Node = heap::Digraph::Node;
  Random random(5);
  for (int round = 0; round < 300; ++round) {
    const auto size = static_cast<Node>(2 + random.below(24));
    std::vector<std::vector<Node>> edges(size);
    for (Node node = 1; node < size; ++node)
      edges[node - 1 - random.below(std::min(node, 3U))].push_back(node);
    for (auto extra = random.below(size); extra > 0; --extra) {
      std::vector<Node>& from = edges[random.below(size)];
      from.insert(from.begin(), static_cast<Node>(random.below(size)));
    }
    heap::Digraph graph;
    for (const std::vector<Node>& targets : edges) {
      graph.targets.insert(graph.targets.end(), targets.begin(), targets.end());
      graph.first_edge.push_back(static_cast<std::uint32_t>(graph.targets.size()));
    }

    // Each node is reached from a lower one, so of those that it needs the highest is the nearest.
    std::vector<Node> expected(size);
    for (Node removed = 1; removed < size; ++removed) {
      std::set<Node> reached{0};
      for (Node pass = 0; pass < size; ++pass) {
        for (const Node node : reached) {
          if (node != removed) reached.insert(edges[node].begin(), edges[node].end());
        }
      }
      for (Node node = 1; node < size; ++node) {
        if (!reached.contains(node)) expected[node] = removed;
      }
    }
    ASSERT_EQ(heap::immediate_dominators(graph), expected) << round;
  }
}

/// A program that is written out event by event. Each call of `work` moves the clock by 1 MB of garbage.
class Program : public ::testing::Test {
 protected:
  Program() { trace_.header.features = trace::kHasUses; }

  /// A field whose name starts with "next" has the class's own type.
  SiteId site(const std::string& type, const std::vector<std::string>& fields = {}) {
    trace::Class layout{type, type.ends_with("[]") ? ClassKind::kReferenceArray : ClassKind::kInstance};
    layout.application = type.starts_with("app.");
    for (const std::string& field : fields) layout.references.push_back({field, field == "next" ? type : ""});
    const FrameId frame =
        trace_.catalog.frames.add({"app.Main.main", "Main.java", trace_.catalog.sites.size(), true});
    return trace_.catalog.sites.add({trace_.catalog.classes.add(layout), frame, frame});
  }
  StaticId field(const std::string& name) { return trace_.catalog.statics.add({main_, name}); }

  ObjectId make(SiteId at, Bytes size, std::uint32_t slots = 0) {
    add(Event::allocate(thread_, ObjectId{++objects_}, at, size, slots));
    return ObjectId{objects_};
  }
  ObjectId keep(StaticId place, ObjectId object) {
    add(Event::static_store(thread_, place, object));
    return object;
  }
  ObjectId put(ObjectId holder, std::uint32_t slot, ObjectId object) {
    add(Event::store(thread_, holder, slot, object));
    return object;
  }
  ObjectId use(ObjectId object) {
    add(Event::use(thread_, object));
    return object;
  }
  /// Goes on using these.
  void work(int megabytes, const std::vector<ObjectId>& busy = {}) {
    for (int step = 0; step < megabytes * 16; ++step) {
      use(make(garbage_, kMiB / 16));
      for (const ObjectId object : busy) use(object);
    }
  }
  void add(const Event& event) { trace_.events.push_back(event); }

  [[nodiscard]] std::vector<FindingKind> kinds() const {
    std::vector<FindingKind> found;
    for (const Finding& finding : profile_of(trace_).findings) found.push_back(finding.kind);
    return found;
  }

  MemoryTrace trace_;
  ThreadId thread_ = trace_.catalog.threads.add({"main"});
  ClassId main_ = trace_.catalog.classes.add({.name = "app.Main", .application = true});
  SiteId garbage_ = site("Garbage");
  SiteId value_ = site("app.Value");
  std::uint64_t objects_ = 0;
};

TEST_F(Program, HasTheAreasWorkedOutOnPaper) {
  const StaticId kept = field("kept");
  const ObjectId value = keep(kept, make(value_, 10));  // Clock 10.
  keep(field("idle"), make(garbage_, 20));              // 30.
  use(value);
  make(garbage_, 100);  // 130.
  use(value);
  make(garbage_, 70);  // 200.
  keep(kept, ObjectId::kNull);
  make(garbage_, 50);  // 250.

  EXPECT_TRUE(profile_of(trace_).total.waste == (Waste{10 * 20, 10 * 100, 10 * 70, 20 * 220}));
  EXPECT_TRUE(profile_of(trace_, {.resolution = 100}).total.waste ==
              (Waste{0, 10 * 100, 10 * 100, 20 * 200}));
  for (const Filter& filter :
       {Filter{.only = {"Value"}}, Filter{.exclude = {"Garb"}}, Filter{.no_jdk = true}}) {
    EXPECT_TRUE(profile_of(trace_, {filter}).total.waste == (Waste{10 * 20, 10 * 100, 10 * 70, 0}));
  }
  EXPECT_EQ(profile_of(trace_, {{.only = {"Main.main"}}}).sites.size(), 2);
  EXPECT_EQ(view_of(trace_, 251).bytes, (Phases<Bytes>{.unused = 20}));
}

TEST_F(Program, HasExactAreasPast64Bits) {
  keep(field("huge"), make(value_, trace::kMaxObjectSize));
  make(garbage_, trace::kMaxObjectSize);
  EXPECT_THAT(report::profile_json(profile_of(trace_)), HasSubstr("\"void\": 1208925819614629174706176,\n"));
}

TEST_F(Program, BlamesTheFieldAboveACollection) {
  const SiteId node = site("java.util.HashMap$Node", {"value", "next"});
  const ObjectId cache = keep(field("cache"), make(site("app.Cache", {"entries"}), 16, 1));
  const ObjectId map = put(cache, 0, make(site("java.util.HashMap", {"table"}), 16, 1));
  const ObjectId table = put(map, 0, make(site("java.util.HashMap$Node[]"), 16, 1));
  std::vector<ObjectId> busy{cache, map, table, put(table, 0, make(node, 16, 2))};
  for (int entry = 0; entry < 4; ++entry) {
    use(put(busy.back(), 0, make(value_, kMiB)));
    busy.push_back(put(busy.back(), 1, make(node, 16, 2)));
  }
  work(96, busy);

  const Profile profile = profile_of(trace_);
  const Chain chain{"Main.cache", "Cache.entries", "HashMap.table[]", "Node.value"};
  ASSERT_EQ(profile.sites[0].kept_by.size(), 1);
  EXPECT_EQ(profile.sites[0].kept_by[0].chain, chain);
  ASSERT_EQ(profile.findings.size(), 1);
  const Finding& finding = profile.findings[0];
  EXPECT_EQ(finding.kind, FindingKind::kHeldTooLong);
  EXPECT_THAT(finding.holders, ElementsAre("Cache.entries"));
  EXPECT_EQ(finding.kept_by, chain);
  // The values drag for 99, 98, 97 and 96 of the 100 MB. Without them, the peak is one that is being made.
  EXPECT_NEAR(finding.average_saving, 3.9 * kMiB, kKiB);
  EXPECT_NEAR(finding.peak_saving, 3 * kMiB + 64 * kKiB, kKiB);
}

TEST_F(Program, BlamesTheHolderOfALongListAndNotItsNodes) {
  constexpr int kNodes = 100'000;
  const SiteId node = site("app.Node", {"next"});
  ObjectId last = keep(field("list"), make(node, 32, 1));
  for (int count = 1; count < kNodes; ++count) last = put(last, 0, make(node, 32, 1));
  use(last);
  work(200);

  const Profile profile = profile_of(trace_, {.snapshots = 2});
  EXPECT_THAT(profile.holders.at(0).references, ElementsAre("Main.list"));
  EXPECT_EQ(profile.holders[0].at_peak, 32 * kNodes);
  const HeapView::Group& top = profile.heap_at_peak.tree.at(0);
  EXPECT_EQ(std::tuple(top.reference, top.objects, top.retained.drag),
            std::tuple("Main.list", kNodes, 32 * kNodes));
  EXPECT_EQ(profile.heap_at_peak.tree.size(), 2);  // And the object being allocated.
}

TEST_F(Program, NamesAllThatMustLetGoButNoWeakReference) {
  trace::Class weak{.name = "app.Weak",
                    .references = {{.name = "referent", .strength = trace::Strength::kWeak}}};
  const ObjectId watcher =
      keep(field("watcher"), make(trace_.catalog.sites.add({trace_.catalog.classes.add(weak)}), 16, 1));
  put(watcher, 0, use(keep(field("second"), keep(field("first"), make(value_, kMiB)))));
  work(20, {watcher});
  EXPECT_THAT(profile_of(trace_).findings.at(0).holders, ElementsAre("Main.first", "Main.second"));
}

TEST_F(Program, FollowsElementsThroughAShortLivedCopy) {
  const SiteId array = site("app.Value[]");
  const ObjectId kept = keep(field("kept"), make(array, 16, 1));
  const ObjectId passing = keep(field("passing"), make(array, 16, 1));
  const StaticId place{trace_.catalog.statics.size() - 1};
  use(put(passing, 0, make(value_, 16)));
  add(Event::copy(thread_, passing, 0, kept, 0, 1));
  keep(place, ObjectId::kNull);
  work(1);
  const HeapView view = view_of(trace_, kMiB);
  ASSERT_EQ(view.holders.size(), 1);
  EXPECT_EQ(view.holders[0].kept, (heap::Volume{2, 32}));
}

class Growth : public Program {
 protected:
  static constexpr std::uint32_t kRounds = 100;
  ObjectId table_ = keep(field("table"), make(site("app.Value[]"), 16, kRounds));
};

TEST_F(Growth, WithoutBoundIsALeak) {
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    put(table_, round, make(value_, kMiB / 4));
    work(1, {table_});
  }
  EXPECT_THAT(kinds(), ElementsAre(FindingKind::kLeak));
  EXPECT_NEAR(profile_of(trace_).findings.at(0).growth, 0.2, 0.01);
}

TEST_F(Growth, ThatIsNeverGivenBackIsALeakEvenAfterAQuietEnd) {
  const ObjectId log = put(table_, 0, make(site("app.Log", {"entries"}), 16, 1));
  const ObjectId entries = put(log, 0, make(site("app.Value[]"), 16, kRounds));
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    put(entries, round, make(value_, kMiB / 4));
    work(1, {table_, log});
  }
  work(60);
  const Finding first = profile_of(trace_).findings.at(0);
  EXPECT_EQ(first.kind, FindingKind::kLeak);
  EXPECT_THAT(first.holders, ElementsAre("Log.entries"));
  EXPECT_EQ(std::ranges::count(kinds(), FindingKind::kLeak), 1);
}

TEST_F(Growth, OfEntriesThatAreReadAtRandomIsNoFinding) {
  std::vector<ObjectId> entries(kRounds);
  for (std::uint32_t slot = 0; slot < kRounds; ++slot)
    entries[slot] = use(put(table_, slot, make(value_, kMiB / 16)));
  Random random(1);
  for (std::uint32_t round = 0; round < 2 * kRounds; ++round) {
    use(entries[random.below(kRounds)]);
    work(1, {table_});
  }
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_F(Program, PlacesALastUseInALoopBeforeTheLineAfterIt) {
  const ObjectId table = keep(field("table"), make(value_, 4 * kMiB));
  for (int round = 0; round < 4; ++round) {
    use(table);
    work(4);
  }
  const std::uint32_t loop = trace_.catalog.frames[trace_.catalog.sites[garbage_].frame].line;
  EXPECT_EQ(profile_of(trace_).findings.at(0).last_use_before, trace::Frame());
  garbage_ = site("Garbage");
  work(20);
  const Finding finding = profile_of(trace_).findings.at(0);
  EXPECT_EQ(std::pair(finding.last_use_after.line, finding.last_use_before.line),
            std::pair(loop, raw(garbage_)));
}

TEST_F(Growth, ThatLevelsOffIsNone) {
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    use(put(table_, round % (kRounds / 2), make(value_, kMiB / 4)));
    work(1, {table_});
  }
  EXPECT_THAT(kinds(), ElementsAre(FindingKind::kHeldTooLong));
}

TEST_F(Growth, OfOldObjectsThatAreWorkedOffIsNone) {
  std::vector<ObjectId> tasks;
  tasks.reserve(kRounds);
  for (std::uint32_t round = 0; round < kRounds; ++round)
    tasks.push_back(use(put(table_, round, make(value_, kMiB / 16))));
  for (const ObjectId task : tasks) {
    use(task);
    work(1, {table_});
  }
  EXPECT_THAT(kinds(), ElementsAre(FindingKind::kHeldTooLong));
}

TEST_F(Growth, OfYoungGarbageIsNoFinding) {
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    use(put(table_, 0, make(value_, kKiB * round)));
    work(1, {table_});
  }
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_F(Program, SavesNothingOfAPeakThatComesBeforeTheWaste) {
  const StaticId place = field("value");
  use(make(garbage_, 8 * kMiB));
  const ObjectId early = keep(place, make(value_, 4 * kMiB));
  work(20);
  use(early);
  const Finding finding = profile_of(trace_).findings.at(0);
  EXPECT_EQ(finding.kind, FindingKind::kAllocatedTooEarly);
  EXPECT_EQ(std::pair(finding.average_saving, finding.peak_saving), std::pair(4 * kMiB * 20 / 32, Bytes{0}));
}

TEST_F(Program, DividesASiteAmongItsSampledStacks) {
  trace_.header.stack_span = kKiB;
  const auto called_by = [&](const std::string& method) {
    trace::Site sampled = trace_.catalog.sites[value_];
    trace::Frame frame = trace_.catalog.frames[sampled.frame];
    frame.caller = trace_.catalog.frames.add({method});
    sampled.frame = trace_.catalog.frames.add(frame);
    return trace_.catalog.sites.add(sampled);
  };
  const SiteId keeping = called_by("app.Main.keep");
  const SiteId dropping = called_by("app.Main.drop");
  for (const SiteId at : {keeping, value_, value_}) keep(field("kept"), make(at, 16));
  for (const SiteId at : {dropping, value_, value_}) make(at, 16);
  work(1);

  const Profile profile = profile_of(trace_, {{.only = {"Value"}}});
  ASSERT_EQ(profile.sites.size(), 1);
  ASSERT_EQ(profile.contexts.size(), 2);
  EXPECT_EQ(profile.frames[profile.contexts[0].frames.at(0)].method, "app.Main.keep");
  EXPECT_TRUE(profile.contexts[0].waste == profile.total.waste);
  EXPECT_EQ(profile.contexts[1].allocated, (heap::Volume{3, 48}));
}

TEST_F(Program, IsRefusedIfItUsesTheDead) {
  trace_.header.features |= trace::kHasLifetimes;
  const ObjectId value = make(value_, 16);
  add(Event::death(thread_, value));
  use(value);
  const trace::Opener open = trace::with_read_ahead([&](trace::Parts parts) { return trace_.open(parts); });
  EXPECT_THAT(testing::error_of([&] { analyze(open, heap::summarize(open), {}); }),
              HasSubstr("object 1 is already dead"));
}

TEST(ReadingAhead, GivesTheSameTraceAndPlaces) {
  const auto generate = [](trace::Parts parts) { return trace::generate({.events = 100'000}, parts); };
  const trace::Opener ahead = trace::with_read_ahead(generate);
  const MemoryTrace plain = MemoryTrace::read(*generate(trace::kEverything));
  const MemoryTrace read = MemoryTrace::read(*ahead(trace::kEverything));
  EXPECT_TRUE(read.events == plain.events && read.catalog == plain.catalog);

  const auto place_of_object = [](trace::Source& source) {
    std::string place;
    for_each_event(source, no_progress, [&](const Event& event) {
      if (event.op == Op::kAllocate && raw(event.object) == 10'000) place = source.locate(event);
    });
    return place;
  };
  EXPECT_EQ(place_of_object(*ahead(trace::kGraph)), place_of_object(*generate(trace::kGraph)));
  EXPECT_NE(place_of_object(*ahead(trace::kGraph)), "");
}

TEST(Arguments, ComeBackExactly) {
  const std::vector<std::string> words{"java", "", "a b", "100%", "%20", "é\n", "\xff'\"", ""};
  const trace::Header header{.properties = {{"arguments", trace::encode_arguments(words)}}};
  EXPECT_EQ(header.properties.at("arguments"), "java  a%20b 100%25 %2520 é%0A %FF'\" ");
  EXPECT_EQ(trace::arguments_of(header), words);
}

}  // namespace
}  // namespace heapwright::profile
