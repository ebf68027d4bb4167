#include "heapwright/sim/lifetimes/ledger.hpp"

#include <algorithm>
#include <utility>

namespace heapwright::sim {

std::size_t Ledger::position(ObjectId id) const {
  if (raw(id) >= first_unbroken_) return entries_.size() - 1 - (allocated_.objects - raw(id));
  const auto page = static_cast<std::size_t>(std::ranges::upper_bound(first_ids_, id) - first_ids_.begin());
  if (page == 0) return 0;
  const std::size_t first = (page - 1) * kPageSize;
  const auto on_page = entries().subspan(first, std::min(kPageSize, entries_.size() - first));
  return first +
         static_cast<std::size_t>(std::ranges::lower_bound(on_page, id, {}, &Entry::id) - on_page.begin());
}

bool Ledger::bury(ObjectId id) {
  const std::size_t index = position(id);
  if (index == entries_.size() || entries_[index].id != id || entries_[index].size == 0) return false;
  const heap::Volume object{1, std::exchange(entries_[index].size, 0)};
  pages_[index / kPageSize] -= object;
  live_ -= object;
  live_slots_ -= entries_[index].slots;
  return true;
}

bool Ledger::drop_root(ObjectId id) {
  const auto found = roots_.find(raw(id));
  if (found == roots_.end()) return false;
  if (--found->second == 0) roots_.erase(found);
  return true;
}

heap::Volume Ledger::live_older_than(ObjectId id) const {
  if (raw(id) > allocated_.objects) return live_;
  const std::size_t end = position(id);
  heap::Volume older;
  for (const heap::Volume& page : std::span(pages_).first(end / kPageSize)) older += page;
  for (std::size_t index = end - end % kPageSize; index < end; ++index) {
    if (entries_[index].size != 0) older += {1, entries_[index].size};
  }
  return older;
}

void Ledger::drop_dead() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.size == 0; });
  first_unbroken_ = allocated_.objects + 1;
  limit_ = 2 * entries_.size() + kLeastRoom;
  first_ids_.clear();
  pages_.clear();
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (index % kPageSize == 0) {
      first_ids_.push_back(entries_[index].id);
      pages_.emplace_back();
    }
    pages_.back() += {1, entries_[index].size};
  }
}

}  // namespace heapwright::sim
