#include "heapwright/sim/liveness/last_uses.hpp"

#include <array>
#include <queue>
#include <utility>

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

/// The bytes whose last use comes after each number of allocations. Most come soon, and need no sorting.
class Ends {
 public:
  void add(std::uint64_t allocations, Bytes size) {
    if (allocations - passed_ < soon_.size()) {
      soon_[allocations % soon_.size()] += size;
    } else {
      later_.emplace(allocations, size);
    }
  }

  /// Takes each number in turn.
  Bytes pass(std::uint64_t allocations) {
    passed_ = allocations;
    Bytes bytes = std::exchange(soon_[allocations % soon_.size()], 0);
    for (; !later_.empty() && later_.top().first == allocations; later_.pop()) bytes += later_.top().second;
    return bytes;
  }

 private:
  using End = std::pair<std::uint64_t, Bytes>;

  std::array<Bytes, 4096> soon_{};
  std::priority_queue<End, std::vector<End>, std::greater<>> later_;
  std::uint64_t passed_ = 0;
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
  Ends ends;
  Bytes clock = 0;
  trace::for_each_event(*source, progress, [&](const trace::Event& event) {
    if (event.op == trace::Op::kDeath) reachable.held -= sizes.remove(event, *source);
    if (event.op != trace::Op::kAllocate) return;
    needed.held -= ends.pass(raw(event.object) - 1);
    const Bytes size = simulated_size(event);
    clock += size;
    sizes.add(event, size);
    ends.add(last_uses.of(event.object), size);
    reachable.add(size, (clock - 1) / span);
    needed.add(size, (clock - 1) / span);
  });
  return {reachable.finish(total), needed.finish(total), span, total, source->ending()};
}

}  // namespace heapwright::sim
