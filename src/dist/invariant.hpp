#pragma once

#include <memory>
#include <span>
#include <string>

#include "heapwright/dist/node.hpp"

namespace heapwright::dist {

/// Looks into every space for a breach of the barrier's invariant, or of the weak one if it has none. All
/// nodes must be marking in the same cycle. Gives the breach as a clause, or nothing.
///
/// A white object counts as grey only if a mark for it really is in a remembered set, a batch or one of the
/// `messages` in flight. What a node believes to be shaded counts for nothing.
std::string find_breach(std::span<const std::unique_ptr<Node>> nodes, std::span<const Message> messages);

}  // namespace heapwright::dist
