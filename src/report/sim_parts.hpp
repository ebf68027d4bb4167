#pragma once

#include <string>

#include "heapwright/report/json.hpp"
#include "heapwright/sim/cache/cache_model.hpp"
#include "heapwright/sim/result.hpp"

// What the output of one simulation and of a sweep share. Like json.hpp, it is for source files only.

namespace heapwright::report {

std::string ms_text(double ms);

Json settings_json(const sim::Result& result);
Json costs_json(const sim::CostModel& model);
Json totals_json(const sim::Totals& totals);
Json cache_json(const sim::CacheResult& cache);

/// The keys of `columns`.
std::string csv_heading(const Json& columns);
/// No cell needs quoting: each is a number, a size, or a word of the simulator's own.
std::string csv_row(const Json& columns, const Json& row);

}  // namespace heapwright::report
