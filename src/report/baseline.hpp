#pragma once

#include <array>
#include <string>
#include <string_view>

#include "heapwright/profile/footprint.hpp"

namespace heapwright::report {

/// By `profile::Measure`: its key in any JSON.
inline constexpr std::array kMeasureKeys{"peak_live_bytes", "allocated_bytes", "waste_bytes"};

/// A footprint as JSON, with a line for each site so that it suits version control.
std::string baseline_json(const profile::Footprint& footprint);

/// Reads what `baseline_json` wrote. `name` is for messages.
profile::Footprint parse_baseline(std::string_view text, const std::string& name);

}  // namespace heapwright::report
