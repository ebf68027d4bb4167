#include "heapwright/sim/allocators/sequential_fit.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace heapwright::sim {
namespace {

using Hole = HoleTree::Hole;

constexpr auto kLower = [](const Hole& a, const Hole& b) { return a.end < b.end; };

/// Joins the neighbours in a sorted list, and drops holes that are used up.
void coalesce(std::vector<Hole>& holes) {
  std::size_t count = 0;
  for (const Hole hole : holes) {
    if (hole.size == 0) continue;
    if (count > 0 && holes[count - 1].end == hole.start()) {
      holes[count - 1] = {hole.end, holes[count - 1].size + hole.size};
    } else {
      holes[count++] = hole;
    }
  }
  holes.resize(count);
}

}  // namespace

SequentialFit::SequentialFit(AllocatorKind kind, Address start, Bytes size)
    : kind_(kind),
      range_{start + size, size},
      hinted_sizes_(kind == AllocatorKind::kFirstFit ? hints_.size() : 0) {
  reset();
}

void SequentialFit::reset() {
  holes_.assign({range_});
  freed_.clear();
  ++epoch_;
  rover_ = 0;
  free_bytes_ = range_.size;
}

FreeSpace SequentialFit::free_space() {
  merge_freed();
  return {free_bytes_, holes_.largest()};
}

void SequentialFit::rewind() {
  if (kind_ != AllocatorKind::kBump) return;
  rover_ = 0;
  ++epoch_;
}

Address SequentialFit::search(Bytes size, Hint& hint) {
  merge_freed();
  std::span<Hole> found;
  Address from = 0;
  if (hint.epoch == epoch_) {
    found = {std::ranges::find_if(hint.holes, [&](const Hole& hole) { return hole.size >= size; }),
             hint.holes.end()};
    from = hint.holes.back().end;
  }
  if (found.empty())
    found = kind_ == AllocatorKind::kFirstFit ? holes_.find(from, size) : find_from_rover(size);
  if (found.empty()) return kNoRoom;
  if (kind_ != AllocatorKind::kFirstFit || size < hinted_sizes_) hint = {found, epoch_};
  return take(found.front(), size);
}

std::span<Hole> SequentialFit::find_from_rover(Bytes size) {
  const std::span<Hole> found = holes_.find(rover_ + size, size);
  if (found.empty()) return kind_ == AllocatorKind::kNextFit ? holes_.find(0, size) : found;
  if (found.front().start() >= rover_) return found;
  // Frees have merged a hole around the rover. The new object will part it in two.
  const Hole behind{rover_, rover_ - found.front().start()};
  found.front().size -= behind.size;
  holes_.put(behind);
  return holes_.find(rover_ + size, size);
}

void SequentialFit::merge_freed() {
  constexpr std::size_t kHolesRebuiltInOneMerge = 16;
  if (freed_.empty()) return;
  boost::sort::pdqsort_branchless(freed_.begin(), freed_.end(), kLower);
  coalesce(freed_);
  if (freed_.size() * kHolesRebuiltInOneMerge <= holes_.count()) {
    for (const Hole& hole : freed_) merge(hole);
  } else {
    std::vector<Hole> holes(holes_.count() + freed_.size());
    std::ranges::merge(holes_.all(), freed_, holes.begin(), kLower);
    coalesce(holes);
    holes_.assign(std::move(holes));
  }
  freed_.clear();
  if (kind_ == AllocatorKind::kBump) rover_ = 0;
}

void SequentialFit::merge(Hole hole) {
  const Address start = hole.start();
  std::span<const Hole> next = holes_.find(start, 0);
  // The hole just below, and those used up within.
  for (; !next.empty() && next[0].end <= hole.end; next = holes_.find(start, 0)) {
    hole.size += next[0].size;
    holes_.erase(next[0].end);
  }
  if (!next.empty() && next[0].start() == hole.end) hole = {next[0].end, hole.size + next[0].size};
  holes_.put(hole);
}

}  // namespace heapwright::sim
