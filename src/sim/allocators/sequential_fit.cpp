#include "heapwright/sim/allocators/sequential_fit.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace heapwright::sim {

SequentialFit::SequentialFit(AllocatorKind kind, Address start, Bytes size)
    : kind_(kind), range_{start + size, size}, hinted_sizes_(kind == AllocatorKind::kFirstFit ? hints_.size() : 0) {
  reset();
}

void SequentialFit::reset() {
  holes_.clear();
  freed_ = {range_};
  ++epoch_;
  rover_ = 0;
  free_bytes_ = range_.size;
}

FreeSpace SequentialFit::free_space() {
  merge_freed();
  return {free_bytes_, holes_.largest()};
}

Address SequentialFit::search(Bytes size, Hint& hint) {
  merge_freed();
  Hole* hole = nullptr;
  if (kind_ == AllocatorKind::kFirstFit) {
    hole = holes_.find(hint.epoch == epoch_ ? hint.hole->end : 0, size);
    if (hole != nullptr && size < hinted_sizes_) hint = {hole, epoch_};
    return hole == nullptr ? kNoRoom : take(*hole, size);
  }

  hole = holes_.find(rover_ + size, size);
  if (hole != nullptr && hole->start() < rover_) {
    // Frees have merged a hole around the rover. The new object will part it in two.
    const Hole behind{rover_, rover_ - hole->start()};
    hole->size -= behind.size;
    holes_.put(behind);
    hole = holes_.find(rover_ + size, size);
  }
  if (hole == nullptr && kind_ == AllocatorKind::kNextFit) hole = holes_.find(0, size);
  if (hole == nullptr) return kNoRoom;
  hint = {hole, epoch_};
  return take(*hole, size);
}

void SequentialFit::merge_freed() {
  if (freed_.empty()) return;
  boost::sort::pdqsort_branchless(freed_.begin(), freed_.end(),
                                  [](const Hole& a, const Hole& b) { return a.end < b.end; });
  Hole run{freed_.front().start(), 0};
  for (const Hole& hole : freed_) {
    if (hole.start() != run.end) {
      merge(run);
      run.size = 0;
    }
    run = {hole.end, run.size + hole.size};
  }
  merge(run);
  freed_.clear();
  if (kind_ == AllocatorKind::kBump) rover_ = 0;
}

void SequentialFit::merge(Hole hole) {
  const Address start = hole.start();
  const Hole* next = holes_.find(start, 0);
  // The hole just below, and those used up within.
  for (; next != nullptr && next->end <= hole.end; next = holes_.find(start, 0)) {
    hole.size += next->size;
    holes_.erase(next->end);
  }
  if (next != nullptr && next->start() == hole.end) hole = {next->end, hole.size + next->size};
  holes_.put(hole);
}

}  // namespace heapwright::sim
