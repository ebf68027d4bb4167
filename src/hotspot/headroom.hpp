#pragma once

#include "heapwright/hotspot/advice.hpp"

namespace heapwright::hotspot {

/// Adds ZGC and Shenandoah to `advice`, by a rule of thumb and not a model. `g1` lends its marking speed.
void estimate_headroom(Forecaster& forecaster, const Config& g1, Advice& advice);

}  // namespace heapwright::hotspot
