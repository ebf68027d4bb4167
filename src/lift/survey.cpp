#include "heapwright/lift/survey.hpp"

namespace heapwright::lift {

Survey survey(const trace::Opener& open, bool uses, const Progress& progress) {
  using trace::Op;
  const trace::Parts parts = trace::kAllocations | trace::kGraph | trace::kDeaths;
  const auto source = open(uses ? parts | trace::kAccesses : parts);
  Survey found;
  if (uses) found.last_use.push_back(0);
  std::uint32_t writes = 0;
  std::uint64_t use_count = 0;
  for_each_event(*source, progress, [&](const trace::Event& event) {
    if (found.too_long) return;
    if (event.op == Op::kAllocate) {
      found.death.push_back(kNever);
      found.last_write.push_back(0);
      if (uses) found.last_use.push_back(0);
    }
    if (is_write(event)) {
      found.last_write[raw(event.object)] = ++writes;
      if (event.op != Op::kAllocate) found.last_write[raw(event.target())] = writes;
      found.too_long = writes > kMaxReplayedEvents || found.death.size() > kMaxReplayedObjects;
    } else if (event.op == Op::kDeath) {
      found.death[raw(event.object)] = static_cast<Id>(found.death.size());
    } else if (is_use(event)) {
      found.last_use[raw(event.object)] = ++use_count;
    }
  });
  found.header = source->header();
  found.catalog = source->catalog();
  found.ending = source->ending();
  return found;
}

}  // namespace heapwright::lift
