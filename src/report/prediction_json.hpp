#pragma once

#include "heapwright/hotspot/forecaster.hpp"
#include "heapwright/report/json.hpp"

// For the source files that render predictions and advice.

namespace heapwright::report {

Json promoters_json(const std::vector<hotspot::Promoter>& promoters);

}  // namespace heapwright::report
