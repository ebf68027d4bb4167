#include <gmock/gmock.h>
#include <sys/prctl.h>

#include <cstdlib>

#include "heapwright/mop/generator.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/liveness/nullify.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/sim/liveness/knowledge.hpp"
#include "sim/script.hpp"
#include "sim/tangled_programs.hpp"

namespace heapwright::sim {
namespace {

trace::Opener open_program(const std::string& text, std::uint64_t seed = 1) {
  return mop::interpret(std::make_shared<mop::Program>(mop::parse(text, "p.mop")), seed);
}

Knowledge all_knowledge(const trace::Opener& open) {
  return *gather_knowledge(open, std::array<std::string, 2>{"liveness", "liveness-oracle"});
}

Options knowing(const Knowledge& knowledge, Options options) {
  options.tuning.knowledge = std::make_shared<Knowledge>(knowledge);
  options.timeline = false;
  return options;
}

/// The collection that is due when `objects` objects of 24 bytes have been made.
Collection collection_after(std::uint64_t objects, const std::string& text, Tuning tuning = {}) {
  const trace::Opener open = open_program(text);
  (tuning.policy == Policy::kNursery ? tuning.nursery : tuning.collect_every) = 24 * objects;
  const Result result =
      simulate(open, knowing(all_knowledge(open), {"liveness", kMiB, tuning, {}, false, true}));
  EXPECT_TRUE(result.verified) << result.failure;
  return result.collections.at(0);
}

/// A tree of 31 nodes, of which the root, three to the left and one to the right are read.
std::string paper_tree(const std::string& mark = "") {
  return "class N { N left; N right }\nN grow(int k) { " + mark + R"( n = NewInstance(N)
      If (k > 0) { n.left = grow(k - 1); n.right = grow(k - 1) } return n }
    void main() { r = grow(4); NewInstance(N); int k = 2
      n = r.left; Loop(i, 0, k, 1) { n = n.left } use n.right })";
}

TEST(Liveness, KeepsOfATreeOnlyLeftPlusRight) {
  // The root, the four nodes down its left side, and the right children of three of those.
  EXPECT_EQ(collection_after(31, paper_tree()).live_objects, 8);
  EXPECT_EQ(collection_after(31, paper_tree(), {.policy = Policy::kNursery}).live_objects, 8);
  EXPECT_EQ(collection_after(31, paper_tree("@liveness"), {.policy = Policy::kProfile}).live_objects, 8);
  EXPECT_EQ(collection_after(31, paper_tree(), {.policy = Policy::kNone}).live_objects, 31);
  // The root's right half goes, and the left is kept whole.
  EXPECT_EQ(collection_after(31, paper_tree(), {.policy = Policy::kDepth, .depth = 1}).live_objects, 16);
}

TEST(Liveness, VisitsTwiceWhatThePapersTwoGraphsShare) {
  const Collection collection = collection_after(8, R"(class N { N a; N b; N e }
    N make(N a, N b) { n = NewInstance(N); n.a = a; n.b = b; return n }
    void main() {
      x = make(make(make(make(null, make(null, null)), make(null, null)), make(null, null)), null)
      y = NewInstance(N); y.e = x.a; int k = 2
      NewInstance(N)
      use x.a.a.b; n = y.e; Loop(i, 0, k, 1) { n = n.a } use n })");
  EXPECT_EQ(collection.live_objects, 6);
  EXPECT_EQ(collection.work.repeated_visits, 2);
}

TEST(Liveness, ReachesAnObjectUnderAReachabilityParentOnlyIfAncestorsAreMarked) {
  const std::string text = R"(class P { N child; long pad } class N { N a; N b }
    void main() { p = NewInstance(P); @liveness p.child = NewInstance(N); p.child.a = NewInstance(N)
      NewInstance(N); use p.child })";
  EXPECT_EQ(
      collection_after(3, text, {.policy = Policy::kProfile, .ancestors = Ancestors::kIgnore}).live_objects,
      3);
  EXPECT_EQ(collection_after(3, text, {.policy = Policy::kProfile}).live_objects, 2);
}

TEST(Liveness, LooksForALargeObjectOnlyOnceItIsIdle) {
  const std::string text = R"(class H { byte[] data; long pad }
    void main() { h = NewInstance(H); h.data = NewArray(byte, 224, 1); Loop(i, 0, 11, 1) { NewInstance(H) } use h })";
  const auto kept = [&](Bytes large, Bytes idle) {
    return collection_after(21, text, {.policy = Policy::kLarge, .large_size = large, .idle = idle})
        .live_bytes;
  };
  EXPECT_EQ(kept(240, 240), 24);
  EXPECT_EQ(kept(241, 240), 264);
  EXPECT_EQ(kept(240, 241), 264);
}

TEST(Liveness, FailsVerificationWithTheGraphsOfAnotherProgram) {
  const auto program = [](const std::string& field) {
    return open_program(
        "class N { N a; N b } void main() { x = NewInstance(N); x.a = NewInstance(N); "
        "x.b = NewInstance(N); NewInstance(N); use x." +
        field + " }");
  };
  const Result result =
      simulate(program("a"), knowing(all_knowledge(program("b")), {"liveness", 72, {}, {}, false, true}));
  EXPECT_EQ(result.outcome, Outcome::kVerifyFailed);
  EXPECT_THAT(result.failure, ::testing::HasSubstr("touches object 2 (N), which the collector has freed"));
}

TEST(LivenessOracle, NeedsJustTheBound) {
  testing::Script script;
  script.trace.header.features |= trace::kHasUses;
  const ObjectId early = script.hold(script.make(100));
  const ObjectId late = script.hold(script.make(10));
  script.trace.events.push_back(trace::Event::use({}, early));
  script.hold(script.make(50));
  script.hold(script.make(70));
  script.trace.events.push_back(trace::Event::use({}, late));
  script.add_deaths();
  const Knowledge knowledge{std::make_shared<LastUses>(script.opener())};
  const LivenessBound bound = liveness_bound(script.opener(), *knowledge.last_uses);
  EXPECT_EQ(bound.reachable.peak, 230);
  EXPECT_EQ(bound.needed.peak, 110);
  EXPECT_EQ(script.run(knowing(knowledge, {"liveness-oracle", 110})).outcome, Outcome::kOk);
  EXPECT_EQ(script.run(knowing(knowledge, {"liveness-oracle", 109})).outcome, Outcome::kOutOfMemory);
}

TEST(LivenessOracle, KeepsAnObjectToItsLastUseHoweverFarOff) {
  for (const int wait : {1, 4093, 4094, 4095, 4096, 9000}) {
    testing::Script script;
    script.trace.header.features |= trace::kHasUses;
    const ObjectId kept = script.hold(script.make(1000));
    for (int filler = 0; filler < wait; ++filler) script.make(8);
    script.make(16);
    script.trace.events.push_back(trace::Event::use({}, kept));
    script.make(500);
    script.add_deaths();
    EXPECT_EQ(liveness_bound(script.opener(), LastUses(script.opener())).needed.peak, 1016) << wait;
  }
}

/// What the programs of a test added up to, which shows that the checks had something to catch.
struct Savings {
  Bytes reachable = 0;
  Bytes live = 0;
  std::uint64_t cleared_links = 0;
};

/// Without `verify`, a touch of a freed object is an `Error`.
void check_policies(const trace::Opener& open, std::uint64_t seed, Savings& savings) {
  Knowledge knowledge = all_knowledge(open);
  Random random(seed);
  for (auto&& chosen : knowledge.chosen) chosen = random.percent(50);
  knowledge.chosen.at(0) = true;
  if (seed % 8 == 0)  // Some methods fall back.
    knowledge.program = std::make_shared<AnalyzedProgram>(knowledge.program->program, 20 + random.below(30));
  const Bytes total = knowledge.last_uses->allocated_bytes();
  const Bytes period = total / (3 + random.below(6)) + 1;
  const Ancestors ancestors = random.percent(50) ? Ancestors::kMark : Ancestors::kIgnore;

  std::vector<Run> runs;
  const auto add = [&](const char* collector, Tuning tuning) {
    if (!tuning.nursery) tuning.collect_every = period;
    runs.push_back({knowing(knowledge, {collector, 2 * total, tuning, {}, false, seed % 16 == 1})});
  };
  add("liveness-oracle", {});
  add("liveness", {.policy = Policy::kNone});
  add("liveness", {.nursery = period, .policy = Policy::kNone});
  add("liveness", {.policy = Policy::kFull});
  add("liveness", {.nursery = period, .policy = Policy::kNursery});
  add("liveness", {.policy = Policy::kLarge, .large_size = 24, .idle = period});
  add("liveness", {.policy = Policy::kDepth, .depth = 1 + random.below(3)});
  add("liveness", {.policy = Policy::kProfile, .ancestors = ancestors});
  add("liveness", {.policy = Policy::kAdaptive, .rank = seed % 2 == 0 ? Rank::kDrag : Rank::kSubtree});
  const std::vector<Result> results = simulate_together(open, runs);
  for (const Result& result : results) ASSERT_EQ(result.outcome, Outcome::kOk) << result.failure;
  for (std::size_t turn = 0; turn < results[0].collections.size(); ++turn) {
    const auto kept = [&](std::size_t run) { return results[run].collections.at(turn).live_bytes; };
    for (std::size_t run = 3; run < runs.size(); ++run) {
      const bool has_nursery = runs[run].options.tuning.nursery.has_value();
      ASSERT_LE(kept(run == 3 || has_nursery ? 0 : 3), kept(run)) << run;
      ASSERT_LE(kept(run), kept(has_nursery ? 2 : 1)) << run;
    }
    savings.reachable += kept(1);
    savings.live += kept(3);
  }
}

std::vector<std::pair<trace::Op, ObjectId>> touches_of(const trace::Opener& open) {
  std::vector<std::pair<trace::Op, ObjectId>> touches;
  trace::for_each_event(*open(trace::kGraph | trace::kAccesses), no_progress, [&](const trace::Event& event) {
    if (event.op == trace::Op::kAllocate) touches.emplace_back(event.op, event.object);
    for_each_touched(event, [&](ObjectId object) { touches.emplace_back(event.op, object); });
  });
  return touches;
}

/// A cleared link that mattered would be a null dereference, or change which object is touched.
void check_nullified(const std::string& text, std::uint64_t seed, Savings& savings) {
  const mop::liveness::Nullified nullified = mop::liveness::nullify(mop::parse(text, "p.mop"));
  savings.cleared_links += nullified.links;
  const auto before = touches_of(open_program(text, seed));
  std::size_t matched = 0;
  for (const auto& touch : touches_of(open_program(nullified.text, seed)))
    matched += matched < before.size() && touch == before[matched] ? 1 : 0;
  ASSERT_EQ(matched, before.size()) << nullified.text;
}

/// LIVENESS_PROGRAMS replaces the count, for a longer search.
template <typename Make>
void check_programs(std::uint64_t count, Make make) {
  if (const char* wanted = std::getenv("LIVENESS_PROGRAMS")) count = parse_count(wanted);
#ifdef __SANITIZE_ADDRESS__
  count /= 10;
#endif
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Or half the time goes to clearing a huge page for each tiny heap.
  Savings savings;
  for (std::uint64_t seed = 1; seed <= count && !::testing::Test::HasFailure(); ++seed) {
    const std::string text = make(seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, text));
    EXPECT_NO_THROW(check_policies(open_program(text, seed), seed, savings));
    EXPECT_NO_THROW(check_nullified(text, seed, savings));
  }
  fmt::print("Liveness kept {} of {} bytes, and {} links were cleared\n", savings.live, savings.reachable,
             savings.cleared_links);
  EXPECT_LT(savings.live, savings.reachable * 3 / 4);
  EXPECT_GT(savings.cleared_links, count);
}

TEST(LivenessSoundness, HoldsForRandomPrograms) {
  check_programs(100, [](std::uint64_t seed) {
    return mop::random_program({seed, 1 + static_cast<std::uint32_t>(seed % 4)});
  });
}

TEST(LivenessSoundness, HoldsUnderAliasesAndRaces) {
  check_programs(2000,
                 [](std::uint64_t seed) { return testing::Tangler(seed, seed % 25 == 0 ? 2 : 1).program(); });
}

}  // namespace
}  // namespace heapwright::sim
