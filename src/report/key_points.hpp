#pragma once

#include <string>
#include <vector>

#include "heapwright/heap/summary.hpp"
#include "heapwright/report/chapter.hpp"
#include "heapwright/report/comparison.hpp"

namespace heapwright::report {

/// What matters most about a trace, in plain words. The page opens with these.
std::vector<std::string> key_points(const heap::Summary& summary, const Comparison& comparison,
                                    std::span<const Chapter> chapters = {});

/// The same and the trace's caveats, as a list for a terminal.
std::string key_points_text(const heap::Summary& summary, const Comparison& comparison,
                            std::span<const Chapter> chapters = {});

}  // namespace heapwright::report
