#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace heapwright::profile {

/// The `count` entries with the greatest amounts, in that order and then by key.
template <typename Key, typename Amount>
std::vector<std::pair<Key, Amount>> greatest(const std::map<Key, Amount>& amounts, std::size_t count) {
  std::vector<std::pair<Key, Amount>> entries(amounts.begin(), amounts.end());
  std::ranges::stable_sort(entries, std::greater(), &std::pair<Key, Amount>::second);
  entries.resize(std::min(count, entries.size()));
  return entries;
}

/// There must be one.
template <typename Key, typename Amount>
Key key_of_greatest(const std::map<Key, Amount>& amounts) {
  return std::ranges::max_element(amounts, {}, &std::pair<const Key, Amount>::second)->first;
}

}  // namespace heapwright::profile
