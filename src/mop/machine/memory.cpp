#include "heapwright/mop/machine/memory.hpp"

#include <algorithm>

#include "heapwright/mop/limits.hpp"

namespace heapwright::mop {

Memory::Memory(Roots roots) : roots_(std::move(roots)), words_(kHeader) {}

bool Memory::collect(std::size_t wanted) {
  constexpr std::size_t kFirstRoom = 1 << 10;
  constexpr std::size_t kSteadyRoom = 1 << 17;  // Small enough to stay in cache.
  constexpr std::size_t kMostLive = kMaxHeapBytes / sizeof(Ref);
  constexpr std::uint32_t kForwarded = 0;  // No object has class 0.
  if (wanted > kMostLive) return false;

  if (spare_.size() < top_) spare_ = HugeVector<std::uint32_t>(words_.size());
  words_.swap(spare_);
  top_ = kHeader;
  std::size_t roots = 0;
  const auto move = [&](Ref object) {
    std::uint32_t* old = &spare_[object];
    if (object != 0 && old[kType] != kForwarded) {
      const std::size_t size = kHeader + ((old[kType] & 1) != 0 ? old[kLength] : 0);
      std::copy_n(old, size, &words_[top_]);
      old[kType] = kForwarded;
      old[kLength] = static_cast<Ref>(top_);
      top_ += size;
    }
    return old[kLength];
  };
  roots_([&](Ref root) {
    ++roots;
    return move(root);
  });
  for (std::size_t scan = kHeader; scan < top_;) {
    const std::span<Ref> held = slots(static_cast<Ref>(scan));
    for (Ref& slot : held) slot = move(slot);
    scan += kHeader + held.size();
  }

  if (top_ + wanted > kMostLive) return false;
  limit_ = top_ + wanted + std::max(std::clamp(2 * limit_, kFirstRoom, kSteadyRoom), top_ + roots);
  if (words_.size() < limit_) words_.resize(limit_ + limit_ / 8);
  return true;
}

}  // namespace heapwright::mop
