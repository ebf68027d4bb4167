#include "heapwright/runtime/marks.hpp"

namespace heapwright::runtime {

std::size_t Marks::mark(World& world, Range used) {
  std::fill_n(blocks(), blocks_in(used), 0);
  std::size_t live = 0;
  const auto reach = [&](Ref object) {
    const Address address = address_of(object);
    if ((blocks()[block_of(address)] >> bit_of(address) & 1) != 0) return;
    const Type type = object->type;
    set({address, address + type.size()});
    live += type.size();
    if (type.reference_count() != 0) pending_.push_back(object);
  };
  world.for_each_root(reach);
  while (!pending_.empty()) {
    Ref object = pending_.back();
    pending_.pop_back();
    for (Ref target : references_of(object)) {
      if (target != nullptr) reach(target);
    }
  }
  return live;
}

}  // namespace heapwright::runtime
