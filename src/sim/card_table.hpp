#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "heapwright/base/id_map.hpp"
#include "heapwright/sim/space.hpp"

namespace heapwright::sim {

/// Which 512-byte cards of a space have had a reference stored in them.
class CardTable {
 public:
  /// Dirties the card of a slot. False if it was dirty already.
  bool dirty(const Object& holder, std::uint32_t slot);

  /// Cleans each dirty card, and calls `visit` with every slot on it, whoever's it is. `visit` must not
  /// change the space.
  void scan(Heap& heap, Space& space, const std::function<void(Object&, std::uint32_t)>& visit);
  void clear();

 private:
  IdMap<bool> is_dirty_;
  std::vector<std::uint64_t> dirty_;
};

}  // namespace heapwright::sim
