#include "heapwright/sim/remembered_set.hpp"

#include <algorithm>

namespace heapwright::sim {

void RememberedSet::drop_repeats() {
  const auto key = [](const Entry& entry) { return std::pair(entry.holder.id(), entry.slot); };
  std::ranges::sort(entries_, {}, key);
  entries_.erase(std::ranges::unique(entries_, {}, key).begin(), entries_.end());
  limit_ = std::max(kFirstLimit, 4 * entries_.size());
}

}  // namespace heapwright::sim
