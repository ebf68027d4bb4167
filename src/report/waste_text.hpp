#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "heapwright/profile/profile.hpp"
#include "heapwright/profile/source_tree.hpp"

namespace heapwright::report {

/// What the rows of a profile's table are.
enum class WasteBy : std::uint8_t { kSite, kClass, kLine, kContext, kHolder, kObject };

/// The totals, the findings and the first `rows` of one table.
std::string profile_text(const profile::Profile& profile, WasteBy by, std::size_t rows,
                         const profile::SourceTree& sources);

/// With up to `rows` holders and classes. Groups that retain under `least_share` of the heap are left out.
std::string heap_view_text(const profile::HeapView& view, std::size_t rows, double least_share);

}  // namespace heapwright::report
