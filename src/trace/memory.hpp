#pragma once

#include <memory>
#include <vector>

#include "heapwright/trace/source.hpp"

namespace heapwright::trace {

/// A whole trace in memory, for small ones.
struct MemoryTrace {
  Header header;
  Catalog catalog;
  std::vector<Event> events;
  Ending ending;

  static MemoryTrace read(Source& source);

  /// A pass over it. The trace must outlive the source.
  [[nodiscard]] std::unique_ptr<Source> open(Parts parts = kEverything) const;
};

}  // namespace heapwright::trace
