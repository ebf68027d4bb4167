#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "heapwright/base/progress.hpp"

namespace heapwright {

/// Some work that reports its own progress.
using Job = std::function<void(const Progress&)>;

/// Runs the jobs, starting them in order, on up to `workers` threads. `progress` is told their mean, by one
/// thread at a time. If one throws, the others stop when they next report progress, and its exception is
/// thrown again here.
void run_jobs(std::span<const Job> jobs, std::size_t workers, const Progress& progress);

}  // namespace heapwright
