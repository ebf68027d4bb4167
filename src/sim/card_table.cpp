#include "heapwright/sim/card_table.hpp"

#include <algorithm>

namespace heapwright::sim {
namespace {

constexpr Bytes kCardSize = 512;

/// Slots are taken to be evenly spaced up to the object's end, as an array's are.
struct SlotPlaces {
  explicit SlotPlaces(const Object& object)
      : count(object.slots().size()),
        stride(object.size() / count),
        first(object.address() + (stride == 0 ? 0 : object.size() % count)) {}

  [[nodiscard]] std::uint32_t count_below(Address address) const {
    if (address <= first) return 0;
    return static_cast<std::uint32_t>(stride == 0 ? count
                                                  : std::min(count, (address - first - 1) / stride + 1));
  }

  std::uint64_t count;
  Bytes stride;
  Address first;
};

}  // namespace

bool CardTable::dirty(const Object& holder, std::uint32_t slot) {
  const SlotPlaces places(holder);
  const std::uint64_t card = (places.first + slot * places.stride) / kCardSize;
  if (is_dirty_.get(card)) return false;
  is_dirty_.insert(card, true);
  dirty_.push_back(card);
  return true;
}

void CardTable::scan(Heap& heap, Space& space, const std::function<void(Object&, std::uint32_t)>& visit) {
  std::vector<std::uint64_t> cards = dirty_;
  clear();
  std::ranges::sort(cards);
  const std::span<Object* const> objects = space.objects_by_address();
  for (const std::uint64_t card : cards) {
    heap.count_card();
    const Address start = card * kCardSize;
    const Address end = start + kCardSize;
    auto next = std::ranges::partition_point(
        objects, [&](const Object* object) { return object->address() + object->size() <= start; });
    for (; next != objects.end() && (*next)->address() < end; ++next) {
      if ((*next)->slots().empty()) continue;
      const SlotPlaces places(**next);
      const std::uint32_t last = places.count_below(end);
      for (std::uint32_t slot = places.count_below(start); slot < last; ++slot) visit(**next, slot);
    }
  }
}

void CardTable::clear() {
  for (const std::uint64_t card : dirty_) is_dirty_.erase(card);
  dirty_.clear();
}

}  // namespace heapwright::sim
