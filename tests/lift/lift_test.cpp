#include "heapwright/lift/lift.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <memory>

#include "heapwright/base/file.hpp"
#include "heapwright/lift/names.hpp"
#include "heapwright/mop/generator.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"
#include "lift/story.hpp"

namespace heapwright::lift {
namespace {

trace::Opener run_of(const std::string& text, std::uint64_t seed = 1,
                     const std::vector<std::string>& settings = {}) {
  auto program = std::make_shared<mop::Program>(mop::parse(text, "run.mop"));
  mop::set_parameters(*program, settings);
  return mop::interpret(program, seed);
}

template <typename Map>
void expect_same_entries(const Map& lifted, const Map& original, const char* what) {
  const auto [ours, theirs] = std::mismatch(lifted.begin(), lifted.end(), original.begin(), original.end());
  EXPECT_TRUE(ours == lifted.end() && theirs == original.end())
      << what << " differ from entry " << std::distance(lifted.begin(), ours) << " of " << original.size();
}

/// Lifts, and runs the result with threads interleaved in two ways.
Lifted expect_replay(const trace::Opener& open, Options options = {}) {
  options.check = false;
  Lifted lifted = lift(open, "lifted.mop", options);
  EXPECT_EQ(lifted.form, Lifted::Form::kReplay);
  const Story original(open, false);
  for (std::uint64_t seed = 1; seed <= (lifted.makeup.threads > 1 ? 2 : 1); ++seed) {
    const Story replay(run_of(lifted.text, seed), true);
    expect_same_entries(replay.lives, original.lives, "lives");
    EXPECT_EQ(replay.statics, original.statics);
    EXPECT_EQ(replay.requests, original.requests);
    expect_same_entries(replay.deaths_of(original.unshared), original.deaths_of(original.unshared), "deaths");
    if (lifted.makeup.threads == 1) expect_same_entries(replay.moments, original.moments, "moments");
  }
  return lifted;
}

/// Each way to write a replay, in turn.
Options options_for(std::uint64_t seed) {
  Options options{.anonymize = seed % 5 == 0, .uses = seed % 3 == 0};
  if (seed % 2 == 0) options.most_code = seed % 4 * 20;
  return options;
}

std::uint64_t random_programs() {
  const char* count = std::getenv("LIFT_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  return count != nullptr ? std::stoull(count) : 12;
}

TEST(Lift, ReplaysRandomProgramsWithTheSameHeapAtEveryAllocation) {
  for (std::uint64_t seed = 1; seed <= random_programs() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Lifted once = expect_replay(run_of(mop::random_program({seed, 8, false})), options_for(seed));
    expect_replay(run_of(once.text), options_for(seed + 1));
  }
}

TEST(Lift, OrdersTheThreadsOfRandomProgramsSoThatEverySlotHasTheSameHistory) {
  std::uint64_t latches = 0;
  for (std::uint64_t seed = 1; seed <= random_programs() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Lifted once = expect_replay(run_of(mop::random_program({seed}), seed), options_for(seed));
    expect_replay(run_of(once.text, seed), options_for(seed + 1));
    latches += once.makeup.latches;
  }
  EXPECT_GT(latches, 0);
}

TEST(Lift, ReplaysTheSuite) {
  const std::vector<std::string> structures{"size=1", "structures=20", "elements=77"};
  const std::vector<std::pair<std::string, std::vector<std::string>>> suite{
      {"webserver", {"size=1", "sessions=8"}},
      {"database", {"size=1", "cache=400"}},
      {"bigdata", {"size=1"}},
      {"serverless", {"size=1", "products=200"}},
      {"stack", structures},
      {"queue", structures},
      {"tree", structures},
      {"array", structures}};
  for (const auto& [name, settings] : suite) {
    SCOPED_TRACE(name);
    const std::string text = mop::parse_file(SOURCE_FOLDER "/workloads/" + name + ".mop").text;
    expect_replay(run_of(text, 1, settings));
  }
}

TEST(Lift, OrdersThreadsThatRaced) {
  const trace::Opener open = run_of(R"(
    class A { A next; static A shared }
    void push() { Loop(i, 0, 40, 1) { a = NewInstance(A); a.next = A.shared; A.shared = a } }
    void main() { Loop(i, 0, 3, 1) { spawn push() } })");
  EXPECT_GT(expect_replay(open).makeup.latches, 0);
}

TEST(Lift, NeedsNoLatchOrSlotForThreadsThatOnlyReadWhatTheyShare) {
  const trace::Opener open = run_of(R"(
    class A { A next }
    void point(A at) { Loop(i, 0, 40, 1) { a = NewInstance(A); a.next = at.next } }
    void main() { a = NewInstance(A); a.next = NewInstance(A); Loop(i, 0, 3, 1) { spawn point(a) } })");
  const Lifted lifted = expect_replay(open);
  EXPECT_EQ(Story(open, false).unshared.size(), 3 * 40);
  EXPECT_EQ(lifted.makeup.threads, 4);
  EXPECT_EQ(lifted.makeup.latches, 0);
  EXPECT_EQ(lifted.makeup.hand_over_slots, 0);
}

TEST(Lift, KeepsThreadsThatRanInTurnFromOverlapping) {
  const trace::Opener open = run_of(R"(
    void task(int k) { a = NewArray(byte, 100000, 1); Loop(j, 0, 200, 1) { NewArray(byte, 8, 1) } signal(k) }
    void main() { Loop(i, 0, 30, 1) { spawn task(i); await(i) } })");
  EXPECT_LT(heap::summarize(run_of(expect_replay(open).text)).peak.live_bytes, 2 * 101'000);
}

TEST(Lift, WritesNestedLoopsWithStridesInTextThatDoesNotGrowWithThem) {
  const std::string grid = R"(
    param n = 20
    class Cell { int key }
    Cell[] row(int length) {
      made = NewArray(Cell, length, 1)
      Loop(j, 1, 3 * n, 3) { made[j] = NewInstance(Cell) }
      return made
    }
    void main() {
      rows = NewArray(Cell, 2 * n, 2)
      Loop(i, 2 * n - 1, 0, -2) { rows[i] = row(3 * n + i) }
    })";
  const Lifted small = expect_replay(run_of(grid));
  const Lifted large = expect_replay(run_of(grid, 1, {"n=90"}));
  EXPECT_LE(large.text.size(), small.text.size() + 20);
  EXPECT_EQ(large.table_entries, 0);
  EXPECT_EQ(large.makeup.hand_overs, 0);
  EXPECT_THAT(large.text, ::testing::HasSubstr(" row(")) << large.text;
}

TEST(Lift, HoldsMoreObjectsThanItHasLocalsFor) {
  const Lifted lifted = expect_replay(run_of(R"(
    class A { A next }
    A down(int depth) {
      a = NewInstance(A)
      If (depth > 0) { a.next = down(depth - 1) }
      return a
    }
    void main() { down(300); down(300) })"));
  EXPECT_GT(lifted.makeup.hand_over_slots, 0);
}

TEST(Lift, RepeatsAndCopiesTheRun) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    const trace::Opener open = run_of(mop::random_program({seed}));
    const heap::Usage once = heap::summarize(open).total;
    const Lifted lifted = lift(open, "lifted.mop", options_for(seed));
    const heap::Usage many = heap::summarize(run_of(lifted.text, seed, {"rounds=2", "copies=3"})).total;
    // There may be an array of hand-over slots, and one of roots.
    EXPECT_LE(many.allocated.objects - 6 * once.allocated.objects, 2);
    EXPECT_LE(many.live_at_end.objects - 3 * once.live_at_end.objects, 2);
  }
}

TEST(Lift, StartsAWindowFromTheHeapAsItStood) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    const trace::Opener open = run_of(mop::random_program({seed}));
    const heap::Usage whole = heap::summarize(open).total;
    const Bytes from = whole.allocated.bytes / 2;
    // What is alive at the window's first allocation, and all that is made from then on.
    std::uint64_t expected = whole.allocated.objects;
    Bytes clock = 0;
    bool has_begun = false;
    trace::for_each_event(*open(trace::kDeaths), no_progress, [&](const trace::Event& event) {
      if (event.op == trace::Op::kDeath && !has_begun) --expected;
      if (event.op != trace::Op::kAllocate) return;
      has_begun = clock >= from;
      clock += event.size();
    });
    const Story story(run_of(lift(open, "lifted.mop", {.window = {.from = from}}).text), true);
    EXPECT_EQ(story.lives.size(), expected);
    const auto survives = [](const auto& entry) { return !entry.second.dies; };
    EXPECT_EQ(std::count_if(story.lives.begin(), story.lives.end(), survives), whole.live_at_end.objects);
  }
}

TEST(Lift, ModelsWhatWouldPassTheBudgetAndStatesTheError) {
  const trace::Opener open = run_of(R"(
    class A { A next; byte[] data; static A[] kept }
    void main() {
      A.kept = NewArray(A, 4000, 1)
      Loop(i, 0, 20000, 1) {
        a = NewInstance(A)
        a.data = NewArray(byte, rand(i, 200), 1)
        If (rand(-i, 3) == 0) { A.kept[rand(7 * i, 4000)] = a }
      }
    })");
  const Lifted lifted = lift(open, "lifted.mop", {.max_size = 32 * kKiB});
  EXPECT_EQ(lifted.form, Lifted::Form::kModel);
  EXPECT_LE(lifted.text.size(), 32 * kKiB);
  const heap::Summary before = heap::summarize(open);
  const heap::Summary after = heap::summarize(run_of(lifted.text));
  EXPECT_NEAR(after.total.allocated.objects, 40001, 40);
  EXPECT_NEAR(after.peak.live_bytes, before.peak.live_bytes, before.peak.live_bytes / 20.0);
  const Fidelity fidelity = lifted.fidelity.value_or(Fidelity{});
  EXPECT_EQ(fidelity.peak_live_bytes.original, before.peak.live_bytes);
  EXPECT_EQ(fidelity.peak_live_bytes.lifted, after.peak.live_bytes);
  EXPECT_GT(fidelity.mean_curve_error, 0);
  EXPECT_LT(fidelity.mean_curve_error, 0.05);
}

TEST(Lift, LeavesNoLargeObjectOutOfAModel) {
  const trace::Opener open = run_of("void main() { Loop(i, 0, 20000, 1) { a = NewArray(byte, 100000, 1) } }");
  const Bytes modelled =
      heap::summarize(run_of(lift(open, "lifted.mop", {.model = true}).text)).total.allocated.bytes;
  EXPECT_NEAR(modelled, 20000 * 100016.0, 100016.0);
}

TEST(Lift, TriesNoReplayOfALongTraceOnlyIfItIsIrregular) {
  const auto lift_with = [](const std::string& index) {
    const std::string text =
        "class A {} void main() { all = NewArray(A, 9000, 1) Loop(i, 0, 9000, 1) { all[" + index +
        "] = NewInstance(A) } }";
    return lift(run_of(text), "lifted.mop", {.max_size = 16 * kKiB, .long_trace = 1000, .check = false});
  };
  EXPECT_EQ(lift_with("8999 - i").form, Lifted::Form::kReplay);
  const Lifted scattered = lift_with("rand(i, 9000)");
  EXPECT_EQ(scattered.form, Lifted::Form::kModel);
  EXPECT_TRUE(scattered.is_too_irregular);
}

TEST(Lift, FindsALoopWithMoreStridesThanAPairHasParameters) {
  const auto size_with = [](int turns) {
    std::string classes;
    std::string loops;
    for (int pass = 1; pass <= 3; ++pass) {
      loops += fmt::format("Loop(i, 0, {}, 1) {{", turns);
      for (int stride = 1; stride <= 11; ++stride) {
        if (pass == 1) classes += fmt::format("class A{} {{}} ", stride);
        loops += fmt::format(" all[{} * i] = NewInstance(A{})", pass * stride, stride);
      }
      loops += " } ";
    }
    const std::string text = classes + "void main() { all = NewArray(Object, 4000, 1) " + loops + "}";
    return expect_replay(run_of(text)).text.size();
  };
  EXPECT_LE(size_with(100), size_with(30) + 100);
}

TEST(LiftFidelity, MeasuresDifferencesThatAreWorkedOutOnPaper) {
  const auto summary = [](const char* body) {
    return heap::summarize(
        run_of(std::string("class A { A next } class B { A next } void main() {") + body + "}"));
  };
  // 100 of A that die at once, against 75 of A that do and 25 of B that are kept to the end.
  const Fidelity fidelity = compare(summary("Loop(i, 0, 100, 1) { NewInstance(A) }"),
                                    summary("Loop(i, 0, 75, 1) { NewInstance(A) } all = NewArray(B, 24, 1)"
                                            "Loop(i, 0, 24, 1) { all[i] = NewInstance(B) }"),
                                    {{"A", "A"}});
  EXPECT_DOUBLE_EQ(fidelity.class_error, 0.25);
  EXPECT_DOUBLE_EQ(fidelity.lifetime_error, 0.24);  // The last B dies at age 0 too.
  EXPECT_DOUBLE_EQ(fidelity.worst_curve_error, (16 + 24 * 4 + 23 * 16) / 16.0);
}

TEST(LiftFidelity, DoesNotTakeACliffThatMovedByAPointForTheWorstError) {
  const auto summary = [](int before) {
    return heap::summarize(run_of(fmt::format(R"(
      class A {{ A next }}
      void churn(int count) {{ Loop(i, 0, count, 1) {{ NewInstance(A) }} }}
      void hold() {{ A last; Loop(i, 0, 500, 1) {{ a = NewInstance(A); a.next = last; last = a }} }}
      void main() {{ churn({0}); hold(); churn(500 - {0}) }})",
                                              before)));
  };
  // A point is 10 objects, so the list of 500 is a step of 2% higher or lower, until it is dropped.
  const Fidelity fidelity = compare(summary(95), summary(105), {{"A", "A"}});
  EXPECT_LE(fidelity.worst_curve_error, 0.02);
  EXPECT_NEAR(fidelity.mean_curve_error, 0.02, 0.002);  // Half of it is the cliff.
}

TEST(LiftFidelity, CountsAllButTheLargestOfClassesThatBecameOneAsErrors) {
  const auto summary = [](const char* body) {
    return heap::summarize(run_of(std::string("class A {} class B {} void main() {") + body + "}"));
  };
  const Fidelity fidelity =
      compare(summary("Loop(i, 0, 10, 1) { NewInstance(A) } Loop(i, 0, 30, 1) { NewInstance(B) }"),
              summary("Loop(i, 0, 40, 1) { NewInstance(A) }"), {{"A", "A"}, {"B", "A"}});
  EXPECT_DOUBLE_EQ(fidelity.class_error, 0.25);
  EXPECT_THAT(fidelity.merged.at("B"), ::testing::ElementsAre("A"));
}

TEST(LiftNames, AreIdentifiersThatDiffer) {
  Names names;
  EXPECT_EQ(names.claim("Main.<init>"), "Main_init");
  EXPECT_EQ(names.claim("Main_init"), "Main_init_2");
  EXPECT_EQ(names.claim("LOOP"), "LOOP_");
  EXPECT_EQ(names.claim("v0"), "v0_");
  EXPECT_EQ(names.claim("9 {"), "_9__");
  EXPECT_EQ(names.claim(""), "_");
}

}  // namespace
}  // namespace heapwright::lift
