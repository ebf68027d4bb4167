#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "heapwright/sweep/run.hpp"

namespace heapwright::sweep {

/// The processes that share a job, of which this is one.
struct Ranks {
  std::size_t index = 0;
  std::size_t count = 1;
  /// Every rank calls it with its own part, and gets all the parts in the order of the ranks.
  std::function<std::vector<std::string>(const std::string&)> exchange;
};

/// What this process may use.
struct Resources {
  std::size_t threads = 1;
  /// Runs wait their turn rather than pass this, by an estimate. One that needs more goes alone.
  Bytes memory = kGiB;
  Ranks ranks;

  /// An equal share, among that many processes, of this machine's cores and of half its memory.
  static Resources of_machine(std::size_t sharers = 1);
};

/// Simulates the runs, as `sim::simulate` would one by one. With several ranks, each must make the same call,
/// and each gets every result, but without the lists and charts of those that another found.
void execute(const Subject& subject, std::span<Run> runs, const Resources& resources,
             const Progress& progress = no_progress);

}  // namespace heapwright::sweep
