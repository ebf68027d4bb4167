#include "heapwright/base/random.hpp"

#include <gmock/gmock.h>

#include <array>

namespace heapwright {
namespace {

TEST(Random, DrawsWithTheOddsThatItStates) {
  Random random(3);
  std::array<int, 3> even{};
  std::array<int, 3> skewed{};
  for (int draw = 0; draw < 18000; ++draw) {
    ++even.at(random.below(3));
    ++skewed.at(random.skewed_below(3));
  }
  for (const int count : even) EXPECT_NEAR(count, 6000, 300);
  EXPECT_NEAR(skewed[0], 11000, 300);  // (1 + 1/2 + 1/3) / 3
  EXPECT_NEAR(skewed[2], 2000, 300);   // 1/3 / 3
}

}  // namespace
}  // namespace heapwright
