// Micro-benchmarks of the native collectors. It prints a file for `heapwright model --costs`, or with the
// argument `pools` the nanoseconds that it takes to free a pool of each size.

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <vector>

#include "heapwright/runtime/heap.hpp"

namespace {

using namespace heapwright::runtime;

constexpr Type kNode = Type::instance(2, 8);
constexpr int kDepth = 16;
constexpr std::size_t kLive = (1 << kDepth) - 1;  // 2 MB.
constexpr std::size_t kRequestObjects = 50;
constexpr int kRounds = 40;

Ref tree(int depth) {
  const Root node = make(kNode);
  for (int side = 0; side < 2 && depth > 1; ++side) at(node, side) = tree(depth - 1);
  return node;
}

void make_garbage(std::size_t count) {
  for (; count > 0; --count) asm volatile("" : : "r"(make(kNode)) : "memory");
}

template <typename Work>
double time_of(Work work) {
  const std::uint64_t start = now_ns();
  work();
  return static_cast<double>(now_ns() - start);
}

void keep_least(double& least, double cost) { least = least == 0 ? cost : std::min(least, cost); }

/// In nanoseconds for one object, and the least that any round took.
struct Costs {
  double trace = 0;
  double scan = 0;
  double allocate = 0;
  double reclaim = 0;
};

/// Mark-sweep's lazy sweep is part of its allocation. Its pause grows with the heap only as the bitmap is
/// cleared.
void measure_tracing(CollectorFactory collector, Costs& costs) {
  constexpr std::size_t kCells = 4 * kLive;
  Heap heap({.collector = collector, .heap_bytes = kCells * kNode.size()});
  make_garbage(2 * kCells);
  heap.collect();
  keep_least(costs.scan, time_of([&] { heap.collect(); }) / kCells);
  const Root live = tree(kDepth);
  make_garbage(kLive / 2);
  keep_least(costs.trace, (time_of([&] { heap.collect(); }) - costs.scan * kCells) / kLive);
  keep_least(costs.allocate, time_of([] { make_garbage(kLive / 2); }) / (kLive / 2.0));
}

void measure_pools(Costs& costs) {
  constexpr int kRequests = 2000;
  const Heap heap({.collector = sogc, .heap_bytes = 1 << 20});
  const auto serve = [](std::size_t objects) {
    const double all = time_of([&] {
      for (int served = 0; served < kRequests; ++served) {
        const Request request;
        make_garbage(objects);
      }
    });
    return all / kRequests / kRequestObjects;
  };
  keep_least(costs.reclaim, serve(0));
  keep_least(costs.allocate, serve(kRequestObjects) - costs.reclaim);
}

/// SOGC builds its set-up pool once and never traces it, so a cycle has no cost for that.
void print_costs() {
  Costs marking;
  Costs copying;
  Costs pooling;
  for (int round = 0; round < kRounds; ++round) {
    measure_tracing(mark_sweep, marking);
    measure_tracing(semispace, copying);
    measure_pools(pooling);
  }
  std::printf(R"({"version": 1, "unit": "ns", "note": "The native collectors, with objects of 32 bytes",
 "mark-sweep": {"mark": %.3f, "scan": %.3f, "allocate": %.3f, "reclaim": 0},
 "copy": {"copy": %.3f, "allocate": %.3f},
 "sogc": {"setup": 0, "allocate": %.3f, "reclaim": %.3f}}
)",
              marking.trace, marking.scan, marking.allocate, copying.trace, copying.allocate,
              pooling.allocate, pooling.reclaim);
}

/// The median of 101, with one reading of the clock.
template <typename Fill>
double time_to_free(Fill fill) {
  std::vector<double> times(101);
  for (double& time : times) {
    begin_request();
    fill();
    now_ns();  // A large pool has pushed the clock out of the cache.
    time = time_of(end_request);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// One object of the same bytes leaves the caches as cold, which tells their effect from that of the count.
void print_pool_times() {
  const Heap heap({.collector = sogc, .heap_bytes = 64 << 20, .pool_bytes = 32 << 20});
  for (const std::size_t objects : {1, 100, 10'000, 1'000'000}) {
    const Type whole = Type::values(objects * kNode.size() - kWord, 1);
    std::printf("%zu %.0f %.0f\n", objects, time_to_free([&] { make_garbage(objects); }),
                time_to_free([&] { make(whole); }));
  }
}

}  // namespace

int main(int argc, char** argv) {
  argc > 1 && std::string_view(argv[1]) == "pools" ? print_pool_times() : print_costs();
}
