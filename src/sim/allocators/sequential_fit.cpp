#include "heapwright/sim/allocators/sequential_fit.hpp"

#include <algorithm>
#include <utility>

namespace heapwright::sim {

SequentialFit::SequentialFit(AllocatorKind kind, Address start, Bytes size)
    : kind_(kind), range_{start + size, size} {
  reset();
}

void SequentialFit::reset() {
  holes_.clear();
  freed_ = range_;
  current_ = nullptr;
  rover_ = 0;
  free_bytes_ = range_.size;
}

FreeSpace SequentialFit::free_space() {
  merge_freed();
  return {free_bytes_, holes_.largest()};
}

Address SequentialFit::search(Bytes size) {
  merge_freed();
  if (kind_ != AllocatorKind::kFirstFit) {
    if (Hole* ahead = holes_.find(rover_ + size, size)) {
      return take(*ahead, std::max(ahead->start(), rover_), size);
    }
    if (kind_ == AllocatorKind::kBump) return kNoRoom;
  }
  Hole* first = holes_.find(0, size);
  return first == nullptr ? kNoRoom : take(*first, first->start(), size);
}

Address SequentialFit::take(Hole& hole, Address address, Bytes size) {
  const Hole behind{address, address - hole.start()};
  rover_ = address + size;
  free_bytes_ -= size;
  hole.size = hole.end - rover_;
  current_ = kind_ != AllocatorKind::kFirstFit && hole.size > 0 && behind.size == 0 ? &hole : nullptr;
  if (hole.size == 0) holes_.erase(hole.end);
  if (behind.size > 0) holes_.put(behind);
  return address;
}

void SequentialFit::merge_freed() {
  if (freed_.size == 0) return;
  Hole hole = std::exchange(freed_, {});
  const Hole* next = holes_.find(hole.start(), 0);
  if (next != nullptr && next->end == hole.start()) {
    hole.size += next->size;
    holes_.erase(next->end);
    next = holes_.find(hole.end, 0);
  }
  if (next != nullptr && next->start() == hole.end) hole = {next->end, hole.size + next->size};
  holes_.put(hole);
  if (kind_ == AllocatorKind::kBump) rover_ = 0;
}

}  // namespace heapwright::sim
