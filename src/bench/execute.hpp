#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "heapwright/bench/planner.hpp"
#include "heapwright/bench/records.hpp"
#include "heapwright/sweep/execute.hpp"

namespace heapwright::bench {

/// Of this process's share of a study.
struct Status {
  std::size_t runs_done = 0;
  std::size_t runs_left = 0;
  std::optional<double> seconds_left;
  std::string activity;
};

struct Execution {
  std::filesystem::path folder;
  bool fresh = false;             ///< Earlier results are set aside, and not resumed.
  std::optional<double> slice_s;  ///< No process is started after this long.
  sweep::Ranks ranks;
  /// Every rank works. If not, one on each host does, with all its cores.
  bool share_hosts = false;
  std::function<void(const Status&)> show_status = [](const Status&) {};
  std::function<void(const std::string&)> show_note = [](const std::string&) {};
};

/// Runs what the folder's journal lacks of a plan, and gives all its records. With several ranks, each must
/// make the same call. They need not share a file system.
Records execute(const Preparation& preparation, const Execution& execution);

}  // namespace heapwright::bench
