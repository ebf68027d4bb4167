#pragma once

// The runs that `diff` and `check` compare.

#include <filesystem>
#include <string>

#include "heapwright/profile/footprint.hpp"
#include "input.hpp"

namespace heapwright::cli {

struct Run {
  profile::Footprint footprint;
  profile::Profile profile;  ///< Empty if none was needed.
};

/// The less is needed, the fewer passes a trace takes.
enum class Needs : std::uint8_t { kSizes, kWasteIfKnown, kWaste, kFindings };

/// Reads a trace, or a baseline that was saved with the same filter. Refuses one that lacks what is needed,
/// or in which no object counts.
Run read_run(const TraceArgument& trace, const profile::Filter& filter, Needs needs);

/// One of two runs that are compared. `mop` applies to whichever of them are programs.
TraceArgument beside(const std::string& path, const std::string& other, const MopFlags& mop);

}  // namespace heapwright::cli
