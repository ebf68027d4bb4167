#include "heapwright/base/read_ahead.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace heapwright {
namespace {

TEST(ReadAhead, GivesItemsInOrderAndThenTheError) {
  ReadAhead<int> ahead([count = 0](int& item) mutable {
    if (count == 1000) fail("no more");
    item = count++;
    return true;
  });
  for (int count = 0; count < 1000; ++count) ASSERT_EQ(ahead.next(), count);
  EXPECT_EQ(testing::error_of([&] { ahead.next(); }), "no more");
}

TEST(ReadAhead, StopsAFewItemsAheadWhenAbandoned) {
  int made = 0;
  ReadAhead<int>([&](int& item) { return (item = ++made) > 0; }).next();
  EXPECT_LE(made, 8);
}

}  // namespace
}  // namespace heapwright
