#include "heapwright/lift/survey.hpp"

#include "heapwright/lift/novelty.hpp"

namespace heapwright::lift {
namespace {

/// A replay's text has taken from 8 to 150 bytes for each different run of writes. To try in vain is slow, so
/// this is on the high side.
constexpr Bytes kTextPerRun = 80;

}  // namespace

Survey survey(const trace::Opener& open, const Options& options, const Progress& progress) {
  using trace::Op;
  const trace::Parts parts = trace::kAllocations | trace::kGraph | trace::kDeaths;
  const auto source = open(options.uses ? parts | trace::kAccesses : parts);
  Survey found;
  if (options.uses) found.last_use.push_back(0);
  Novelty novelty;
  std::uint32_t writes = 0;
  std::uint64_t use_count = 0;
  const auto take = [&](const trace::Event& event) {
    if (event.op == Op::kAllocate) {
      found.death.push_back(kNever);
      found.last_write.push_back(0);
      if (options.uses) found.last_use.push_back(0);
    }
    if (is_write(event)) {
      novelty.see(event, source->catalog());
      found.last_write[raw(event.object)] = ++writes;
      if (event.op != Op::kAllocate) found.last_write[raw(event.target())] = writes;
    } else if (event.op == Op::kDeath) {
      found.death[raw(event.object)] = static_cast<Id>(found.death.size());
    } else if (options.uses && is_use(event)) {
      found.last_use[raw(event.object)] = ++use_count;
    }
  };
  for (auto batch = source->next(); !batch.empty(); batch = source->next()) {
    for (const trace::Event& event : batch) take(event);
    found.too_long = writes > kMaxReplayedEvents || found.death.size() > kMaxReplayedObjects;
    found.too_irregular =
        writes > options.long_trace && novelty.distinct_runs() * kTextPerRun > options.budget();
    if (found.too_long || found.too_irregular) return found;
    progress(source->fraction());
  }
  found.header = source->header();
  found.catalog = source->catalog();
  found.ending = source->ending();
  return found;
}

}  // namespace heapwright::lift
