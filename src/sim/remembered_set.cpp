#include "heapwright/sim/remembered_set.hpp"

#include <algorithm>

namespace heapwright::sim {

void RememberedSet::drop_repeats() {
  const auto key = [](const Entry& entry) { return std::pair(entry.holder.id(), entry.slot); };
  std::ranges::sort(entries_, {}, key);
  const auto same = [&](const Entry& a, const Entry& b) { return key(a) == key(b); };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), same), entries_.end());
  limit_ = std::max(kFirstLimit, 4 * entries_.size());
}

}  // namespace heapwright::sim
