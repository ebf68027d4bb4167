#pragma once

#include <map>

#include "heapwright/base/random.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "script.hpp"

namespace heapwright::testing {

inline Script generated(std::uint64_t seed) {
  const trace::GeneratorOptions options{.events = 12'000, .seed = seed, .live_size = 6 * kKiB};
  return {trace::MemoryTrace::read(*heap::add_lifetimes(trace::generate(options)))};
}

/// Harsher than the generator: odd, empty and very large objects, more slots than bytes, and objects that
/// pass between threads through roots alone.
inline Script tangled(std::uint64_t seed) {
  Random random(seed);
  Script script;
  for (int i = 0; i < 2; ++i) script.trace.catalog.threads.add({});
  std::vector<std::vector<ObjectId>> slots(1);
  const auto make = [&] {
    const std::uint32_t count = random.below(random.percent(3) ? 60 : 4);
    slots.emplace_back(count);
    return script.make(random.skewed_below(random.percent(2) ? 3000 : 120), count);
  };
  std::vector<ObjectId> locals;
  for (std::uint32_t i = 0; i < 60; ++i) {
    script.thread = ThreadId{i % 3};
    locals.push_back(script.hold(make()));
  }
  for (int step = 0; step < 5000; ++step) {
    const std::uint32_t local = random.skewed_below(locals.size());
    script.thread = ThreadId{local % 3};
    const ObjectId holder = locals[random.below(locals.size())];
    const std::uint32_t slot = random.below(slots[raw(holder)].size());
    const std::uint32_t action = slots[raw(holder)].empty() ? 0 : random.below(10);
    if (action < 5) {
      const ObjectId next = action < 4 ? make() : slots[raw(holder)][slot];
      if (next != ObjectId::kNull) script.drop(std::exchange(locals[local], script.hold(next)));
    } else {
      script.link(holder, slot, slots[raw(holder)][slot] = action < 9 ? locals[local] : ObjectId::kNull);
    }
  }
  script.add_deaths();
  return script;
}

/// With requests that begin and end anywhere, and may nest.
inline Script with_requests(Script script, std::uint64_t seed) {
  Random random(seed);
  std::map<ThreadId, int> depths;
  for (const trace::Event& event : std::exchange(script.trace.events, {})) {
    script.trace.events.push_back(event);
    script.thread = event.thread;
    int& depth = depths[event.thread];
    if (random.percent(depth == 0 ? 20 : 1)) {
      script.begin_request();
      ++depth;
    } else if (depth > 0 && random.percent(3)) {
      script.end_request();
      --depth;
    }
  }
  return script;
}

}  // namespace heapwright::testing
