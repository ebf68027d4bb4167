#pragma once

#include <string>

#include "heapwright/base/progress.hpp"
#include "heapwright/hotspot/costs.hpp"

namespace heapwright::hotspot {

/// Times each collector of the JVM that `java` starts, on heaps whose contents are known.
Costs calibrate(const std::string& java, const Progress& progress = no_progress);

}  // namespace heapwright::hotspot
