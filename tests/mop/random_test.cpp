#include <gmock/gmock.h>

#include <map>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/random.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/mop/generator.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"

namespace heapwright::mop {
namespace {

constexpr std::uint64_t kRandomPrograms = 25;

TEST(RandomPrograms, AreInTheStandardFormatAndHaveNoRace) {
  for (std::uint64_t seed = 1; seed <= kRandomPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = parse(random_program({seed}), "random.mop");
    EXPECT_EQ(print(program), program.text);
    const Census first = take_census(program, 2);
    EXPECT_GT(first.objects, 20);
    EXPECT_EQ(take_census(program, 3).checkpoints, first.checkpoints);
  }
}

// The census walks the interpreter's own heap. The summary knows only the events.
TEST(RandomPrograms, LeaveTheHeapThatTheirEventsDescribe) {
  for (std::uint64_t seed = 1; seed <= kRandomPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const auto program = std::make_shared<Program>(parse(random_program({seed}), "random.mop"));
    const Census census = take_census(*program);
    const heap::Summary summary = heap::summarize(interpret(program, seed), no_progress);
    EXPECT_EQ(summary.total.allocated.objects, census.objects);
    EXPECT_EQ(summary.total.live_at_end.objects, census.live_objects_at_end);
  }
}

TEST(RandomPrograms, HaveAsRootsJustWhatTheirFramesBind) {
  using trace::Op;
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto program = std::make_shared<Program>(parse(random_program({seed, 4}), "random.mop"));
    std::map<ThreadId, std::vector<std::map<std::uint32_t, ObjectId>>> stacks;
    std::multiset<ObjectId> roots;
    trace::for_each_event(*interpret(program, seed)(trace::kEverything), no_progress,
                          [&](const trace::Event& event) {
                            auto& stack = stacks[event.thread];
                            if (event.op == Op::kCall) stack.emplace_back();
                            if (event.op == Op::kReturn) stack.pop_back();
                            if (event.op == Op::kBind) stack.back()[event.slot] = event.object;
                            if (event.op == Op::kRootAdd) roots.insert(event.object);
                            if (event.op == Op::kRootDrop) roots.erase(roots.find(event.object));
                            if (event.op != Op::kAllocate) return;
                            std::multiset<ObjectId> bound;
                            for (const auto& [thread, frames] : stacks) {
                              for (const auto& frame : frames) {
                                for (const auto& [slot, object] : frame) bound.insert(object);
                              }
                            }
                            bound.erase(ObjectId::kNull);
                            ASSERT_EQ(roots, bound) << "seed " << seed;
                          });
    EXPECT_THAT(roots, ::testing::IsEmpty());
  }
}

TEST(MopParser, RefusesADamagedProgramOrFormatsItStably) {
  constexpr std::string_view kPieces[] = {"{",      "}",       "(",    ")",      "[",    "]",  ".",   ",",
                                          "=",      "-",       " ",    "\n",     "\n\n", "\r", "@a ", "\"",
                                          "// a\n", "/* b */", "null", "class ", "\xC3", "9",  "[]"};
  const std::string whole = random_program({1, 2});
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text = whole;
    for (std::uint32_t left = 1 + random.skewed_below(3); left > 0; --left) {
      const std::uint32_t at = random.below(static_cast<std::uint32_t>(text.size()));
      const std::uint32_t length = random.skewed_below(4);
      text.replace(at, length, kPieces[random.below(std::size(kPieces))]);
    }
    std::string formatted;
    try {
      formatted = print(parse(text, "damaged.mop"));
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), ::testing::ContainsRegex("^damaged.mop:[0-9]+:[0-9]+: ")) << text;
      continue;
    }
    ++accepted;
    ASSERT_EQ(print(parse(formatted, "formatted.mop")), formatted) << text;
  }
  EXPECT_GT(accepted, 30);
}

}  // namespace
}  // namespace heapwright::mop
