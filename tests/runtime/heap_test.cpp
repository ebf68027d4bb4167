#include "heapwright/runtime/heap.hpp"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <thread>

namespace heapwright::runtime {
namespace {

constexpr Type kCell = Type::instance(2, 8, 7);  // 32 bytes.

Ref cell(std::uint64_t value) {
  Ref made = make(kCell);
  *made->data<std::uint64_t>() = value;
  return made;
}

std::uint64_t value_of(Ref object) { return *object->data<std::uint64_t>(); }

void push_cell(Root& list, std::uint64_t value) {
  const Root head = cell(value);
  at(head, 0) = list;
  list = head;
}

std::size_t objects_kept(Heap& heap) {
  std::size_t count = 0;
  heap.for_each_object([&](Ref /*object*/) { ++count; });
  return count;
}

/// Threads that change the heap at random, and a copy of its graph in ordinary memory. They take turns at
/// each change, but are all stopped in the middle of things by each other's garbage.
class Mirror {
 public:
  using Id = std::uint64_t;  // 0 is null.

  void mutate(std::uint32_t seed, int steps) {
    std::mt19937 random(seed);
    std::array<Root, 6> roots;
    std::array<Id, 6> ids{};
    bool in_request = false;
    for (int step = 0; step < steps; ++step) {
      make(Type::values(random() % 16 == 0 ? random() % 900 : random() % 20, 1));
      if (random() % 24 == 0) (in_request = !in_request) ? begin_request() : end_request();
      const std::size_t one = random() % roots.size();
      const std::size_t other = random() % roots.size();
      const std::size_t global = random() % globals_.size();
      const auto turn = take_turn();
      std::vector<Id>& slots = graph_[ids[one]];
      const std::size_t slot = random() % std::max<std::size_t>(slots.size(), 1);
      switch (random() % 12) {
        case 0: globals_[global] = roots[one], global_ids_[global] = ids[one]; break;
        case 1: roots[one] = globals_[global], ids[one] = global_ids_[global]; break;
        case 2:
          if (!slots.empty()) roots[other] = at(roots[one], slot), ids[other] = slots[slot];
          break;
        case 3: {
          const std::vector<Id> source = graph_[ids[other]];
          const std::size_t count = std::min(source.size(), slots.size() - slot);
          if (count > 0) copy(roots[other], 0, roots[one], slot, count);
          std::copy_n(source.begin(), count, slots.begin() + static_cast<std::ptrdiff_t>(slot));
          break;
        }
        case 4:
        case 5:
        case 6:
        case 7:
          if (!slots.empty()) at(roots[one], slot) = roots[other], slots[slot] = ids[other];
          break;
        default:
          ids[one] = graph_.size();
          graph_[ids[one]].resize(random() % 40 == 0 ? 50 : random() % 4);
          roots[one] = make(Type::instance(graph_[ids[one]].size(), sizeof(Id)));
          *roots[one]->data<Id>() = ids[one];
      }
      if (step % 8 != 0) continue;
      std::map<Id, Ref> seen;
      for (std::size_t index = 0; index < roots.size(); ++index) compare(roots[index], ids[index], seen);
      compare_globals(seen);
    }
    if (in_request) end_request();
  }

  /// Gives the objects that the globals should reach.
  std::size_t compare_globals(std::map<Id, Ref>& seen) {
    for (std::size_t index = 0; index < globals_.size(); ++index)
      compare(globals_[index], global_ids_[index], seen);
    return seen.size();
  }

 private:
  std::unique_lock<std::mutex> take_turn() {
    const Blocking blocking;
    return std::unique_lock(mutex_);
  }

  void compare(Ref object, Id id, std::map<Id, Ref>& seen) {
    ASSERT_EQ(object == nullptr ? 0 : value_of(object), id);
    if (id == 0) return;
    const auto [found, is_new] = seen.emplace(id, object);
    ASSERT_EQ(found->second, object) << "an object has two copies";
    const std::vector<Id>& slots = graph_[id];
    for (std::size_t slot = 0; is_new && slot < slots.size(); ++slot)
      compare(at(object, slot), slots[slot], seen);
  }

  std::mutex mutex_;
  std::map<Id, std::vector<Id>> graph_{{0, {}}};
  std::array<Global, 4> globals_;
  std::array<Id, 4> global_ids_{};
};

/// Runs `body` with each index on a thread of its own.
template <typename Body>
void on_threads(std::uint32_t count, Body body) {
  const Blocking blocking;
  std::vector<std::jthread> threads;
  for (std::uint32_t index = 0; index < count; ++index) {
    threads.emplace_back([&body, index] {
      const Thread attached;
      body(index);
    });
  }
}

class PreciseCollector : public testing::TestWithParam<const char*> {
 protected:
  static Options options_with(Options options) {
    apply_flag(options, (std::string("--gc=") + GetParam()).c_str());
    return options;
  }

  /// Of which the collector can fill `usable` with objects.
  static Options options_for(std::size_t usable) {
    return options_with({.heap_bytes = GetParam() == std::string("semispace") ? 2 * usable : usable});
  }
};

INSTANTIATE_TEST_SUITE_P(Native, PreciseCollector, testing::Values("mark-sweep", "semispace", "sogc"));

TEST_P(PreciseCollector, KeepsExactlyTheGraphThatThreadsBuilt) {
  for (std::uint32_t seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    const std::uint64_t stress = std::array{0, 1, 13}[seed % 3];
    Heap heap(options_with({.heap_bytes = 48 << 10, .pool_bytes = seed / 9 * 600, .stress = stress}));
    Mirror mirror;
    on_threads(1 + seed / 3 % 3,
               [&](std::uint32_t index) { mirror.mutate(seed * 8 + index, stress == 1 ? 300 : 1500); });
    std::map<std::uint64_t, Ref> seen;
    const std::size_t kept = objects_kept(heap);
    EXPECT_EQ(kept, mirror.compare_globals(seen));
    EXPECT_GT(heap.statistics().collections, 1U);
  }
}

TEST_P(PreciseCollector, FillsItsHeapToTheLastObjectAndRecovers) {
  Heap heap(options_for(64 << 10));
  Root list;
  std::uint64_t count = 0;
  try {
    for (;; ++count) {
      cell(0);
      push_cell(list, count);
    }
  } catch (const std::bad_alloc&) {
    EXPECT_EQ(count, 2048U);
  }
  for (Ref next = list; next != nullptr; next = at(next, 0)) ASSERT_EQ(value_of(next), --count);
  list = nullptr;
  EXPECT_NE(make(Type::values((64 << 10) - 8, 1)), nullptr);
  EXPECT_THROW(make(Type::values(64 << 10, 1)), std::bad_alloc);
}

TEST_P(PreciseCollector, CollectsOnlyWhenFullAndReportsEachPause) {
  static std::uint64_t paused_ns;
  paused_ns = 0;
  Options options = options_for(1 << 20);
  options.on_pause = [](Pause pause) { paused_ns += pause.duration_ns; };
  Heap heap(options);
  Root list;
  for (int made = 0; made < 8192; ++made) push_cell(list, 0);  // A quarter.
  for (int made = 0; made < 24576 * 10 + 1; ++made) cell(0);
  const Statistics statistics = heap.statistics();
  EXPECT_EQ(statistics.collections, 10U);
  EXPECT_EQ(statistics.live_bytes, 1U << 18);
  EXPECT_EQ(statistics.allocated_bytes, 32U * (8192 + 245761));
  EXPECT_EQ(statistics.pause_ns, paused_ns);
}

TEST_P(PreciseCollector, StressCollectsAtEveryAllocationAndNewObjectsAreBlank) {
  Heap heap(options_with({.heap_bytes = 1 << 16, .stress = 1}));
  for (int made = 0; made < 50; ++made) {
    const Request request;
    for (const Type type : {kCell, Type::instance(100, 8)}) {
      Ref fresh = make(type);
      ASSERT_EQ(static_cast<Ref>(at(fresh, 1)), nullptr);
      ASSERT_EQ(value_of(fresh), 0U);
    }
  }
  EXPECT_EQ(heap.statistics().collections_in_requests, 100U);
}

TEST_P(PreciseCollector, StopsAThreadThatOnlyPolls) {
  Heap heap(options_for(1 << 16));
  std::atomic<int> stage = 0;
  on_threads(2, [&](std::uint32_t index) {
    const Root own = cell(index);
    for (++stage; stage < (index == 0 ? 2 : 3);) safepoint();
    if (index == 0) heap.collect();
    stage = 3;
    EXPECT_EQ(value_of(own), index);
  });
  EXPECT_EQ(heap.statistics().live_bytes, 64U);
}

TEST(NativeSogc, RequestsThatLeaveNothingNeedNoCollection) {
  Heap heap({.collector = sogc, .heap_bytes = 1 << 17});
  Global shared;
  shared = cell(5);
  on_threads(3, [&](std::uint32_t /*index*/) {
    for (int served = 0; served < 1000; ++served) {
      const Request request;
      const Request nested;
      Root list = shared;
      for (int made = 0; made < 100; ++made) push_cell(list, 0);
    }
  });
  const Statistics statistics = heap.statistics();
  EXPECT_EQ(statistics.allocated_bytes, 32U * 300'001);
  EXPECT_EQ(statistics.requests, 3000U);
  EXPECT_EQ(statistics.collections + statistics.escapes + statistics.overflows, 0U);
}

TEST(NativeSogc, PromotesWhatEscapesAndNothingElse) {
  Heap heap({.collector = sogc, .heap_bytes = 1 << 20});
  const Root old = make(Type::references(2));
  Global global;
  Root result;
  const std::array<std::function<void(const Root&)>, 4> exits{[&](const Root& list) { at(old, 0) = list; },
                                                              [&](const Root& list) { global = list; },
                                                              [&](const Root& list) { result = list; },
                                                              [&](const Root& list) {
                                                                const Root from = cell(0);
                                                                at(from, 1) = list;
                                                                copy(from, 0, old, 0, 2);
                                                              }};
  std::uint64_t escapes = 0;
  for (const auto& let_out : exits) {
    {
      const Request request;
      Root list;
      for (std::uint64_t value = 1; value <= 3; ++value) push_cell(list, value);
      const Root inner = cell(0);
      at(inner, 0) = list;
      let_out(list);
      *at(inner, 0)->data<std::uint64_t>() = 9;  // Through a reference from before it moved.
    }
    EXPECT_EQ(heap.statistics().escapes, ++escapes);
    EXPECT_EQ(heap.statistics().promoted_bytes, 96 * escapes);
  }
  for (Ref list : {Ref{at(old, 1)}, Ref{global}, Ref{result}}) {
    EXPECT_EQ(value_of(list), 9U);
    EXPECT_EQ(value_of(at(at(list, 0), 0)), 1U);
  }
  EXPECT_EQ(heap.statistics().collections, 0U);
}

TEST(NativeSogc, PoolsGrowAfterAnOverflowUnlessTheirSizeWasChosen) {
  for (const std::size_t chosen : {0, 1024}) {
    Heap heap({.collector = sogc, .heap_bytes = 1 << 20, .pool_bytes = chosen});
    for (int served = 0; served < 40; ++served) {
      const Request request;
      Root list;
      for (std::uint64_t value = 0; value < 2000; ++value) push_cell(list, value);
      std::uint64_t sum = 0;
      for (Ref next = list; next != nullptr; next = at(next, 0)) sum += value_of(next);
      ASSERT_EQ(sum, 1999U * 1000);
    }
    EXPECT_EQ(heap.statistics().overflows, chosen == 0 ? 1U : 40U);
    EXPECT_EQ(heap.statistics().collections > 0, chosen != 0);
  }
}

TEST(NativeSogc, MakesRoomForAPoolBeforeTheRequestAndReusesThoseOfThreadsThatEnded) {
  Heap heap({.collector = sogc, .heap_bytes = 1 << 17});
  for (int made = 0; made < 4000; ++made) cell(0);
  for (int round = 0; round < 30; ++round) {
    on_threads(1, [](std::uint32_t /*index*/) {
      const Request request;
      cell(0);
    });
  }
  const Statistics statistics = heap.statistics();
  EXPECT_EQ(statistics.collections, 1U);
  EXPECT_EQ(statistics.collections_in_requests + statistics.overflows, 0U);
}

TEST(NativeSogc, KeepsNoRoomForThePoolOfAThreadThatServesNothing) {
  Heap heap({.collector = sogc, .heap_bytes = 1 << 17});
  const Root table = make(Type::values(1 << 16, 1));
  heap.collect();
  on_threads(1, [](std::uint32_t /*index*/) {
    for (int served = 0; served < 20; ++served) {
      const Request request;
      for (int made = 0; made < 640; ++made) cell(0);  // Over a quarter of the free memory.
    }
  });
  EXPECT_EQ(heap.statistics().overflows, 1U);
  EXPECT_EQ(heap.statistics().collections, 1U);
}

TEST(NativeHeap, RootsMayEndInAnyOrder) {
  Heap heap({.collector = semispace, .heap_bytes = 1 << 16, .stress = 1});
  const auto wrap = [](Root inner) {
    push_cell(inner, 2);
    return static_cast<Ref>(inner);
  };
  const Root list = wrap(cell(1));  // Made after the parameter, which ends first.
  EXPECT_EQ(objects_kept(heap), 2U);
  EXPECT_EQ(value_of(at(list, 0)), 1U);
}

TEST(NativeHeap, RefusesMisuse) {
  EXPECT_THROW(make(kCell), std::logic_error);
  EXPECT_THROW(Thread(), std::logic_error);
  EXPECT_THROW(Heap({.heap_bytes = 100}), std::invalid_argument);
  EXPECT_THROW(Type::references(std::size_t{1} << 32), std::length_error);
  EXPECT_THROW(Type::instance(65'535, 1), std::length_error);
  const Heap heap({.heap_bytes = 1 << 16});
  EXPECT_THROW(Heap(), std::logic_error);
  EXPECT_THROW(Thread(), std::logic_error);
  EXPECT_THROW(end_request(), std::logic_error);
  make(kCell);
  const Blocking blocking;
  EXPECT_THROW(make(kCell), std::logic_error);
  EXPECT_THROW(Blocking(), std::logic_error);
}

TEST(NativeHeap, ReadsFlags) {
  Options options;
  for (const char* flag : {"--gc=boehm", "--heap=1.5MB", "--pool-size=4k", "--stress"})
    EXPECT_TRUE(apply_flag(options, flag));
  EXPECT_EQ(options.collector, boehm);
  EXPECT_EQ(options.heap_bytes, 3U << 19);
  EXPECT_EQ(options.pool_bytes, 4096U);
  EXPECT_EQ(options.stress, 1U);
  EXPECT_FALSE(apply_flag(options, "--heaps=1"));
  for (const char* flag :
       {"--gc=g1", "--heap", "--heap=", "--heap=1,5m", "--heap=-1", "--heap=nan", "--heap=2x", "--stress=0"})
    EXPECT_THROW(apply_flag(options, flag), std::invalid_argument) << flag;
}

}  // namespace
}  // namespace heapwright::runtime
