#pragma once

#include <span>
#include <string_view>

#include "heapwright/sim/collector.hpp"

namespace heapwright::sim {

/// The built-in collectors that take any trace.
std::span<const CollectorType> collector_types();
/// Those, and the ones that need `Tuning::knowledge`.
std::span<const CollectorType> all_collector_types();

/// Throws an `Error` that lists the names if there is none of this one.
const CollectorType& find_collector(std::string_view name);

}  // namespace heapwright::sim
