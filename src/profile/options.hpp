#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::profile {

/// Which objects count. A text matches those whose class, allocating method or nearest application method has
/// it in its name.
struct Filter {
  std::vector<std::string> only;  ///< If not empty, one of these must match.
  std::vector<std::string> exclude;
  /// Count only objects of the application's classes, and arrays that its own code makes.
  bool no_jdk = false;
};

struct Options {
  Filter filter;
  /// Births, uses and deaths are rounded down to a multiple of this on the clock.
  Bytes resolution = 1;
  std::size_t top_objects = 20;
  /// Whether to find holders and findings, which takes another pass.
  bool retention = true;
  /// How many times that pass looks at the heap, besides at its peak. Zero suits the count to the trace.
  std::size_t snapshots = 0;
};

}  // namespace heapwright::profile
