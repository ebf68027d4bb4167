#pragma once

#include <span>
#include <string_view>

#include "heapwright/sim/collector.hpp"

namespace heapwright::sim {

/// The built-in collectors.
std::span<const CollectorType> collector_types();

/// Throws an `Error` that lists the names if there is none of this one.
const CollectorType& find_collector(std::string_view name);

}  // namespace heapwright::sim
