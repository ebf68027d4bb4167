#pragma once

#include <filesystem>
#include <string>

#include "heapwright/hotspot/costs.hpp"

namespace heapwright::report {

std::string costs_text(const hotspot::Costs& costs);
std::string costs_json(const hotspot::Costs& costs);
/// Reads what `costs_json` wrote.
hotspot::Costs read_costs(const std::filesystem::path& path);

}  // namespace heapwright::report
