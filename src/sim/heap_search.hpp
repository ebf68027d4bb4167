#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "heapwright/base/progress.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright::sim {

/// Says, for each of some heap sizes, whether a collector finishes in it.
using Probe = std::function<std::vector<bool>(std::span<const Bytes>, const Progress&)>;

struct HeapSearch {
  Bytes least = 1;          ///< No smaller heap can be enough.
  double precision = 0.01;  ///< The sizes tried are steps of a ladder, each this share above the last.
  bool exhaustive = false;  ///< Afterwards, try every step up to twice the size that was found.
};

/// Looks for a step that is enough, and whose step below is not. Gives each size tried, and whether it was
/// enough. None is if the search reached 1024 TB. The sizes depend only on `search` and the answers.
std::map<Bytes, bool> search_heaps(const HeapSearch& search, const Probe& probe,
                                   const Progress& progress = no_progress);

}  // namespace heapwright::sim
