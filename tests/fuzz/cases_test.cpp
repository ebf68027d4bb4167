// Inputs that once showed a fault. A name that begins with "good" must be read, and any other refused.

#include <gmock/gmock.h>

#include <algorithm>

#include "fuzz/targets.hpp"
#include "support/errors.hpp"

namespace heapwright::fuzz {
namespace {

TEST(FuzzCases, AreReadOrRefusedByName) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_FOLDER "/tests/fuzz/cases")) {
    const std::filesystem::path& path = entry.path();
    const auto* target = std::ranges::find(kTargets, path.extension().string().substr(1), &Target::name);
    ASSERT_NE(target, kTargets.end()) << path;
    const bool good = path.filename().string().starts_with("good");
    EXPECT_THAT(testing::error_of([&] { target->read(path); }),
                ::testing::HasSubstr(good ? "(no error)" : path.filename().string()))
        << path;
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

}  // namespace
}  // namespace heapwright::fuzz
