#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "chapters.hpp"
#include "command.hpp"
#include "heapwright/base/units.hpp"
#include "input.hpp"

namespace heapwright::cli {

/// What a report replays, and its other analyses.
struct ReplayPlan {
  /// It must outlive the parsing.
  void add_options(Command& command);

  // Where the user does not choose these, the size of the trace decides.
  std::optional<std::vector<std::string>> collectors;
  std::optional<std::vector<std::string>> curves;
  Size heap{.multiple = 3};  ///< Semispace needs more than 2.
  std::vector<ChapterWriter> chapters;
};

/// Writes the report of a trace, with progress bars. Returns its key points, as lines for a terminal.
std::string write_report(const TraceArgument& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan);

}  // namespace heapwright::cli
