#pragma once

#include <string>
#include <string_view>

#include "heapwright/heap/summary.hpp"
#include "heapwright/report/chapter.hpp"
#include "heapwright/report/comparison.hpp"

namespace heapwright::report {

/// The report: one HTML file that loads nothing else, and that is under 5 MB whatever the trace holds.
std::string page(std::string_view trace_name, const heap::Summary& summary, const Comparison& comparison,
                 std::span<const Chapter> chapters = {});

/// A page of one chapter, about something other than a trace's summary.
std::string page(std::string_view subject, const Chapter& chapter);

}  // namespace heapwright::report
