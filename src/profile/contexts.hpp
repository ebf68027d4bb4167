#pragma once

#include <vector>

#include "heapwright/profile/lives.hpp"

namespace heapwright::profile {

/// Fills in the profile's contexts and frames. `positions` are those in its sites, by `SiteIndex`.
///
/// A recording has the stacks of a sample of its objects, and each of those counts in its own context. The
/// rest of a site is divided among the contexts by how much their samples stand for.
void add_contexts(const Lives& lives, const std::vector<std::size_t>& positions, Profile& profile);

}  // namespace heapwright::profile
