#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "heapwright/base/error.hpp"
#include "heapwright/emit/census.hpp"
#include "heapwright/emit/writing/names.hpp"
#include "heapwright/mop/parser.hpp"

namespace heapwright::emit {
namespace {

Outcome run_script(const std::string& script, const Supervision& supervision = {}) {
  return run_process({{"sh", "-c", script}}, supervision);
}

TEST(ChildProcess, GivesItsStatusAndBothStreams) {
  const Outcome outcome = run_script("cat; echo out; echo err >&2; exit 7");
  EXPECT_EQ(outcome.ending(), "ended with status 7");
  EXPECT_EQ(outcome.out, "out\n");
  EXPECT_EQ(outcome.err, "err\n");
  EXPECT_EQ(run_script("kill -TERM $$").ending(), "was killed by signal 15");
  EXPECT_THROW(run_process({{"/no/such/program"}}), Error);
}

TEST(ChildProcess, ChangesVariablesInOrder) {
  const Invocation invocation{{"sh", "-c", "echo $MOP_A,$MOP_AB,$MOP_B,$MOP_BC,$MOP_BD"},
                              {"MOP_A=1", "MOP_AB=2", "MOP_B=3", "MOP_BC=4", "MOP_A", "MOP_B*", "MOP_BD=5"}};
  EXPECT_EQ(run_process(invocation).out, ",2,,,5\n");
}

TEST(ChildProcess, KeepsBothEndsOfLongOutput) {
  const Outcome outcome = run_script("seq 200000", {.output_limit = 1000});
  EXPECT_LE(outcome.out.size(), 1000);
  EXPECT_TRUE(outcome.out.starts_with("1\n2\n"));
  EXPECT_TRUE(outcome.out.ends_with("199999\n200000\n"));
}

TEST(ChildProcess, TakesItsGroupWithIt) {
  EXPECT_TRUE(run_script("sleep 100", {.deadline = std::chrono::milliseconds(20)}).timed_out);
  const Outcome outcome = run_script("sleep 100 & printf $!");
  const auto is_running = [&] {
    std::string word;
    std::ifstream("/proc/" + outcome.out + "/stat") >> word >> word >> word;
    return !word.empty() && word != "Z";
  };
  for (int look = 0; look < 1000 && is_running(); ++look)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(is_running());
}

TEST(EmittedNames, ArePlainAndDistinct) {
  Scope reserved;
  reserved.claim("class");
  Scope scope(&reserved);
  std::vector<std::string> names;
  for (const char* wanted : {"tree", "class", "class_", "class", "a$b", "a_b", "_t1", "é"})
    names.push_back(scope.claim(wanted));
  EXPECT_THAT(names,
              ::testing::ElementsAre("tree", "class_", "class__", "class_2", "a_b", "a_b_", "x_t1", "x__"));
}

TEST(RuntimeCensus, NamesEachDifference) {
  const mop::Program program =
      mop::parse("class A { static A kept }\nvoid main() { A.kept = NewInstance(A)\ncheckpoint }", "a.mop");
  const mop::Census expected = mop::take_census(program);
  RuntimeCensus found{expected, {.measured = 16, .model_least = 16, .model_most = 16, .allowance = 8}};
  EXPECT_THAT(census_differences(program, expected, found, false), ::testing::IsEmpty());

  found.objects.types[0] = {expected.types[0].type, 2, 0};
  ++found.objects.checkpoints[0].hash;
  found.bytes.measured = 15;
  EXPECT_THAT(census_differences(program, expected, found, false),
              ::testing::ElementsAre("A: 2 allocated, where the interpreter has 1",
                                     "A: 0 live at the end, where the interpreter has 1",
                                     ::testing::StartsWith("the heap at line 3 has 1 objects"),
                                     "15 bytes were allocated, where the layout model has at least 16"));
  EXPECT_THAT(census_differences(program, expected, found, true), ::testing::SizeIs(3));
}

}  // namespace
}  // namespace heapwright::emit
