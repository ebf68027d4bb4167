#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heapwright/base/units.hpp"

namespace heapwright::cli {

/// The name of every collector.
std::vector<std::string> all_collectors();

/// What a report replays.
struct ReplayPlan {
  std::vector<std::string> collectors = all_collectors();
  Size heap{.multiple = 3};  ///< Semispace needs more than 2.
};

/// Writes the report of a trace, with progress bars. Returns its key points, as lines for a terminal.
std::string write_report(const std::filesystem::path& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan = {});

}  // namespace heapwright::cli
