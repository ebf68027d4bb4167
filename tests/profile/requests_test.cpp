#include "heapwright/profile/requests.hpp"

#include <map>
#include <set>

#include "sim/random_scripts.hpp"

namespace heapwright::profile {
namespace {

/// For each request in turn, reads the trace from its beginning to the first allocation after its end.
std::pair<std::multiset<Bytes>, heap::Volume> sizes_and_escapes(const std::vector<trace::Event>& events) {
  std::multiset<Bytes> sizes;
  heap::Volume escaped;
  std::map<ThreadId, int> depths;
  for (auto first = events.begin(); first != events.end(); ++first) {
    if (first->op == trace::Op::kRequestEnd) --depths[first->thread];
    if (first->op != trace::Op::kRequestBegin || depths[first->thread]++ > 0) continue;
    std::map<ObjectId, Bytes> alive;
    Bytes size = 0;
    int depth = 0;
    auto event = first;
    for (; event != events.end() && (depth > 0 || event == first); ++event) {
      if (event->op == trace::Op::kDeath) alive.erase(event->object);
      if (event->thread != first->thread) continue;
      if (event->op == trace::Op::kAllocate) size += alive[event->object] = event->size();
      depth += int{event->op == trace::Op::kRequestBegin} - int{event->op == trace::Op::kRequestEnd};
    }
    if (depth > 0) continue;
    for (; event != events.end() && event->op != trace::Op::kAllocate; ++event) {
      if (event->op == trace::Op::kDeath) alive.erase(event->object);
    }
    sizes.insert(size);
    for (const auto& [id, bytes] : alive) escaped += {1, bytes};
  }
  return {sizes, escaped};
}

TEST(Requests, HaveTheSizesAndEscapesThatDeathsGive) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const testing::Script script =
        with_requests(seed % 2 == 0 ? testing::tangled(seed) : testing::generated(seed), seed);
    const auto [sizes, escaped] = sizes_and_escapes(script.trace.events);
    const Requests requests = analyze_requests(script.opener(), 0).value();
    ASSERT_GT(escaped.objects, 50);
    EXPECT_THAT(requests.sizes, ::testing::ElementsAreArray(sizes));
    EXPECT_EQ(requests.escaped, escaped) << "seed " << seed;
    heap::Volume held;
    for (const EscapeHolder& holder : requests.holders) held += holder.live_at_end;
    EXPECT_EQ(held, requests.live_at_end) << "seed " << seed;
  }
}

TEST(Requests, BlameTheStoreThatStillStands) {
  testing::Script script;
  const SiteId site = script.trace.catalog.sites.add({script.trace.catalog.classes.add({.name = "Grown[]"})});
  const ObjectId table = script.hold(script.make(16, 2));
  const ObjectId grown = script.hold(script.make(16, 4, site));
  script.begin_request();
  const ObjectId entry = script.make(24);
  for (int repeat = 0; repeat < 3000; ++repeat) script.link(table, 1, entry);
  script.trace.events.push_back(trace::Event::copy(script.thread, table, 0, grown, 2, 2));
  script.drop(table);
  script.hold(script.make(40));
  script.end_request();
  script.add_deaths();
  const std::vector<Exit> exits = analyze_requests(script.opener(), 0).value().escapes.at(0).exits;
  ASSERT_EQ(exits.size(), 2);
  EXPECT_EQ(std::pair(exits[0].place, exits[0].is_store), std::pair(std::string("Grown[] element"), true));
  EXPECT_EQ(std::pair(exits[1].place, exits[1].is_store), std::pair(std::string("a thread's stack"), false));
}

}  // namespace
}  // namespace heapwright::profile
