#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

Subject survey(trace::Opener open, std::uint64_t max_objects) {
  Subject subject{std::move(open)};
  // A source's own count of events is exact only at its end.
  const auto source = subject.open(max_objects == UINT64_MAX ? trace::kAllocations : trace::kEverything);
  subject.header = source->header();
  for (auto batch = source->next(); !batch.empty(); batch = source->next()) {
    for (const trace::Event& event : batch) {
      if (event.op == trace::Op::kAllocate) {
        if (subject.objects == max_objects) return subject;
        ++subject.objects;
      }
      if (event.op != trace::Op::kDeath) ++subject.events;
    }
  }
  subject.events = source->event_count();
  // A file that is cut short ends between allocations, where neither its roots nor its deaths are complete.
  if (!source->ending().complete && subject.objects > 0) subject = survey(subject.open, subject.objects - 1);
  subject.ending = source->ending();
  return subject;
}

}  // namespace heapwright::dist
