#include "heapwright/sim/lifetimes/ledger.hpp"

#include <algorithm>
#include <utility>

namespace heapwright::sim {

std::size_t Ledger::position(ObjectId id) const {
  if (raw(id) >= first_unbroken_) return young_position(id);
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
  if (raw(id) >= first_unbroken_) {
    std::uint32_t& roots = entries_[young_position(id)].roots;
    if (roots == 0) return false;
    young_rooted_ -= --roots == 0 ? 1 : 0;
    return true;
  }
  const auto found = old_roots_.find(raw(id));
  if (found == old_roots_.end()) return false;
  if (--found->second == 0) old_roots_.erase(found);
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
  first_ids_.clear();
  pages_.clear();
  std::size_t kept = 0;
  for (Entry& entry : entries_) {
    if (entry.roots != 0) old_roots_[raw(entry.id)] = std::exchange(entry.roots, 0);
    if (entry.size == 0) continue;
    note_on_page(entry, kept);
    entries_[kept++] = entry;
  }
  entries_.resize(kept);
  young_rooted_ = 0;
  first_unbroken_ = allocated_.objects + 1;
  limit_ = 2 * kept + kLeastRoom;
}

}  // namespace heapwright::sim
