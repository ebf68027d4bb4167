#pragma once

#include <string>

#include "heapwright/sim/cache/cache_model.hpp"
#include "heapwright/sim/result.hpp"

namespace heapwright::report {

/// A simulation's totals, and a table of its collections, for people. Past `row_limit` collections, the table
/// has the first and the last.
std::string sim_text(const sim::Result& result, std::size_t row_limit);

/// The same with every collection, for scripts.
std::string sim_json(const sim::Result& result, const sim::CacheResult* cache = nullptr);

/// A row for each collection, and a last one whose kind is "total".
std::string sim_csv(const sim::Result& result);

/// Each level's accesses and misses, with a caveat if the trace merges uses.
std::string cache_text(const sim::CacheResult& cache);

}  // namespace heapwright::report
