#pragma once

#include <vector>

#include "heapwright/profile/samples.hpp"

namespace heapwright::profile {

/// All that the two passes have learnt.
struct Evidence {
  const heap::Summary& summary;
  const Lives& lives;
  const References& references;
  const Samples& samples;
  const std::vector<Milestone>& milestones;
  const std::vector<std::size_t>& positions;  ///< In `Profile::sites`, by `SiteIndex`.
};

/// Fills in the holders, the findings and each site's chains. The profile has its sites already.
void blame(const Evidence& evidence, Profile& profile);

}  // namespace heapwright::profile
