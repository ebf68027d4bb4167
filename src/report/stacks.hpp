#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"

// A profile's calling contexts, in the formats that other profilers' viewers read.

namespace heapwright::report {

/// What a stack counts for. Waste is drag and void together; it and its parts are in average bytes.
enum class Weight : std::uint8_t { kWaste, kDrag, kVoid, kLag, kLive, kAllocatedBytes, kAllocatedObjects };
/// By `Weight`. The last two are named as in Go's heap profiles.
inline constexpr std::array<std::string_view, 7> kWeightNames{"waste", "drag",        "void",         "lag",
                                                              "live",  "alloc_space", "alloc_objects"};

/// A line for each stack: its frames from the outermost, and then the class, parted by semicolons.
std::string collapsed_stacks(const profile::Profile& profile, Weight weight);

/// A gzipped profile.proto with every weight, of which `shown` is the default. The class is a label.
std::string pprof_profile(const profile::Profile& profile, const profile::SourceTree& sources, Weight shown);

/// Where a frame's file would be in a source folder: "a/b/C.java". Empty if it has no file.
std::string path_in_package(const trace::Frame& frame);

}  // namespace heapwright::report
