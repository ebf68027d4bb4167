#pragma once

#include <array>
#include <vector>

#include "heapwright/profile/snapshot.hpp"

namespace heapwright::profile {

/// The references that must all be cleared to free a dead structure, in order and padded with `kNone`. If
/// there are more than fit, the last is `kGap`.
using Owners = std::array<Step, 4>;

/// Why each object of a snapshot is alive, by node.
///
/// An object is *dead* if neither it nor any that it dominates will be used again. A dead object whose
/// dominator is not dead is the *head* of a dead structure. The *owner* of a reference is the last field of
/// the application or of the class loaders on the path to it, or else the root, not counting those of dead
/// objects.
struct Retention {
  Retention(const Snapshot& snapshot, References& references);

  std::vector<Node> dominator;
  std::vector<Phases<Bytes>> retained;  ///< Of the object and all that it dominates.
  std::vector<ChainId> chain;
  std::vector<Node> head;      ///< Zero if the object is not dead.
  std::vector<Owners> owners;  ///< For a head: those of the references into its structure.
};

/// The owners' names.
std::vector<std::string> spell(const Owners& owners, const References& references);

}  // namespace heapwright::profile
