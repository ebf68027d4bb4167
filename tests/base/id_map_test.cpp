#include "heapwright/base/id_map.hpp"

#include <gmock/gmock.h>

#include <map>

#include "heapwright/base/random.hpp"

namespace heapwright {
namespace {

TEST(IdMap, AgreesWithAnOrdinaryMapAsNodesEmptyAndAreReused) {
  IdMap<std::uint64_t> map;
  std::map<std::uint64_t, std::uint64_t> expected;
  Random random(1);
  std::uint64_t newest = 0;
  for (int step = 0; step < 20000; ++step) {
    newest += 1 + random.below(random.percent(1) ? 10000 : 20);
    map.insert(newest, expected[newest] = random.next() | 1);
    while (expected.size() > 40) {
      const auto retired = std::next(expected.begin(), random.below(40));
      ASSERT_EQ(map.at(retired->first), retired->second);
      map.erase(retired->first);
      expected.erase(retired);
    }
  }
  std::map<std::uint64_t, std::uint64_t> found;
  for (std::uint64_t key = 0; key < newest + 100000; ++key) {
    if (map.get(key) != 0) found[key] = map.get(key);
  }
  EXPECT_EQ(found, expected);
  EXPECT_EQ(map.get(UINT64_MAX), 0);
}

}  // namespace
}  // namespace heapwright
