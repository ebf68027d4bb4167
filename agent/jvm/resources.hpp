#pragma once

// What the machine offers this JVM, and what it takes besides its heap.

#include <cstddef>
#include <span>
#include <string>

#include "heapwright/base/units.hpp"

namespace heapwright::agent::resources {

/// As `Runtime.availableProcessors`. Zero if unknown.
int processors();

/// The machine's memory, or the container's limit if that is less and the JVM's `arguments` heed it.
Bytes memory(std::span<const std::string> arguments);

/// Zeroed memory that is resident only where it is written, and that `non_heap` leaves out. Null on failure.
void* map_own(std::size_t size);

/// This process's resident memory now, less the Java heap's and the agent's own. Zero if unknown.
Bytes non_heap();

}  // namespace heapwright::agent::resources
