#include "heapwright/base/jobs.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <vector>

#include "support/errors.hpp"

namespace heapwright {
namespace {

TEST(Jobs, ProgressIsTheMeanOfAllJobs) {
  const std::vector<Job> jobs(2, [](const Progress& progress) { progress(0.5); });
  std::vector<double> seen;
  run_jobs(jobs, 1, [&](double fraction) { seen.push_back(fraction); });
  EXPECT_THAT(seen, ::testing::ElementsAre(0, 0.25, 0.5, 0.5, 0.75, 1));
}

TEST(Jobs, AFailureStopsTheOthersAndIsThrownAgain) {
  std::latch started(2);
  bool third_ran = false;
  const std::vector<Job> jobs{
      [&](const Progress& progress) {
        started.arrive_and_wait();
        while (true) progress(0.5);
      },
      [&](const Progress&) {
        started.arrive_and_wait();
        fail("the second job failed");
      },
      [&](const Progress&) { third_ran = true; },
  };
  EXPECT_EQ(testing::error_of([&] { run_jobs(jobs, 2, no_progress); }), "the second job failed");
  EXPECT_FALSE(third_ran);
}

}  // namespace
}  // namespace heapwright
