// Under `make sanitize`, the native runtime and these emitted programs are sanitized too.

#include <gmock/gmock.h>

#include "heapwright/emit/census.hpp"
#include "heapwright/mop/generator.hpp"
#include "heapwright/mop/parser.hpp"
#include "support/scratch_folder.hpp"

namespace heapwright::emit {
namespace {

TEST(NativeRuntime, RandomProgramsKeepTheirObjectsUnderStress) {
  const testing::ScratchFolder cache;
  setenv("HEAPWRIGHT_BUILD_CACHE", cache.path().c_str(), 1);
  const Toolchain toolchain = find_toolchain("cpp");
  const std::vector<std::vector<std::string>> trials{{"--gc=mark-sweep", "--stress"},
                                                     {"--gc=semispace", "--stress"},
                                                     {"--gc=sogc", "--stress"},
                                                     {"--gc=sogc", "--stress=7"},
                                                     {"--gc=sogc"},
                                                     {"--gc=sogc", "--pool-size=96"}};
  for (const std::uint64_t seed : {3, 4}) {
    const mop::Program program = mop::parse(mop::random_program({seed, 16}), "random.mop");
    const mop::Census expected = mop::take_census(program);
    const Build build = build_program(program, toolchain, {.census = true});
    for (const std::vector<std::string>& flags : trials) {
      SCOPED_TRACE(::testing::PrintToString(std::pair(seed, flags)));
      Runtime runtime{.language = "cpp", .flags = flags};
      runtime.flags.emplace_back("--heap=8m");
      const CensusRun run = run_census(program, build, runtime, {.deadline = std::chrono::minutes(2)});
      ASSERT_TRUE(run.census) << run.outcome.err;
      EXPECT_THAT(census_differences(program, expected, *run.census, false), ::testing::IsEmpty());
    }
  }
  unsetenv("HEAPWRIGHT_BUILD_CACHE");
}

}  // namespace
}  // namespace heapwright::emit
