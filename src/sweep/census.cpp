#include "heapwright/sweep/census.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/heap/live_objects.hpp"

namespace heapwright::sweep {

Census take_census(const trace::Opener& open, const Progress& progress) {
  constexpr Bytes kMaxClock = Bytes{1} << 62;
  const auto source = open(trace::kDeaths);
  if (!source->header().has(trace::kHasLifetimes)) fail("the trace does not say when its objects die");
  Census census;
  heap::LiveObjects<Bytes> sizes;
  Bytes live = 0;
  std::uint64_t empty_objects = 0;
  trace::for_each_event(*source, progress, [&](const trace::Event& event) {
    if (event.op == trace::Op::kDeath) {
      const Bytes size = sizes.remove(event, *source);
      live -= size;
      empty_objects -= size == 0 ? 1 : 0;
    } else if (event.op == trace::Op::kAllocate) {
      sizes.add(event, event.size());
      live += event.size();
      empty_objects += event.size() == 0 ? 1 : 0;
      census.allocated += {1, event.size()};
      if (census.allocated.bytes > kMaxClock)
        source->reject(event, "the trace allocates more than the limit of 4 EB");
      census.slots += source->catalog().class_of(event.site()).slot_count(event);
      census.peak_live_bytes = std::max(census.peak_live_bytes, live);
      census.least_heap = std::max(census.least_heap, live + empty_objects);
    }
  });
  census.ending = source->ending();
  return census;
}

Census census_of(const heap::Summary& summary) {
  return {.allocated = summary.total.allocated,
          .peak_live_bytes = summary.peak.live_bytes,
          .least_heap = summary.peak.live_bytes,
          .ending = summary.ending};
}

}  // namespace heapwright::sweep
