#include "heapwright/sim/liveness/last_uses.hpp"

#include <queue>

#include "heapwright/heap/live_objects.hpp"
#include "heapwright/sim/object.hpp"

namespace heapwright::sim {
namespace {

class RetentionMeter {
 public:
  void add(Bytes size, std::size_t span) {
    held += size;
    area_ += static_cast<long double>(held) * static_cast<long double>(size);
    // A large object may take up several spans.
    if (result_.timeline.size() <= span) result_.timeline.resize(span + 1, held);
    result_.timeline[span] = std::max(result_.timeline[span], held);
    result_.peak = std::max(result_.peak, held);
  }

  Retention finish(Bytes clock) {
    result_.average = clock == 0 ? 0 : static_cast<Bytes>(area_ / static_cast<long double>(clock));
    return std::move(result_);
  }

  Bytes held = 0;

 private:
  long double area_ = 0;
  Retention result_;
};

}  // namespace

LastUses::LastUses(const trace::Opener& open, const Progress& progress) {
  const auto source = open(trace::kGraph | trace::kAccesses);
  if (!source->header().has(trace::kHasUses)) throw UnfitTrace(kLacksUses);
  std::uint64_t count = 0;
  trace::for_each_event(*source, progress, [&](const trace::Event& event) {
    for_each_touched(event, [&](ObjectId object) {
      if (object != ObjectId::kNull)
        spans_[raw(object) - 1] = static_cast<std::uint32_t>(count - raw(object));
    });
    if (event.op != trace::Op::kAllocate) return;
    if (++count > kMaxObjects)
      source->reject(event, "last uses are found for at most " + format_count(kMaxObjects) + " objects");
    spans_.push_back(0);
    allocated_bytes_ += simulated_size(event);
  });
}

LivenessBound liveness_bound(const trace::Opener& open, const LastUses& last_uses, const Progress& progress) {
  const Bytes total = last_uses.allocated_bytes();
  const Bytes span = total / LivenessBound::kMaxSpans + 1;
  const auto source = open(trace::kDeaths);
  RetentionMeter reachable;
  RetentionMeter needed;
  heap::LiveObjects<Bytes> sizes;
  using End = std::pair<std::uint64_t, Bytes>;  // An object's last use, and its size.
  std::priority_queue<End, std::vector<End>, std::greater<>> ends;
  Bytes clock = 0;
  trace::for_each_event(*source, progress, [&](const trace::Event& event) {
    if (event.op == trace::Op::kDeath) reachable.held -= sizes.remove(event, *source);
    if (event.op != trace::Op::kAllocate) return;
    for (; !ends.empty() && ends.top().first < raw(event.object); ends.pop())
      needed.held -= ends.top().second;
    const Bytes size = simulated_size(event);
    clock += size;
    sizes.add(event, size);
    ends.emplace(last_uses.of(event.object), size);
    reachable.add(size, (clock - 1) / span);
    needed.add(size, (clock - 1) / span);
  });
  return {reachable.finish(total), needed.finish(total), span, total, source->ending()};
}

}  // namespace heapwright::sim
