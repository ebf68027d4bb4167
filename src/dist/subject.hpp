#pragma once

#include <cstdint>

#include "heapwright/trace/source.hpp"

namespace heapwright::dist {

/// A trace with lifetimes, and the length of the part that is run.
struct Subject {
  trace::Opener open;
  std::uint64_t objects = 0;
  std::uint64_t events = 0;
  trace::Header header;
  trace::Ending ending;  ///< Blank if only a part is run.
};

/// Takes a pass over the trace, up to just before the allocation that would pass `max_objects`.
Subject survey(trace::Opener open, std::uint64_t max_objects = UINT64_MAX);

}  // namespace heapwright::dist
