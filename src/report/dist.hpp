#pragma once

#include <string>

#include "heapwright/dist/study.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::report {

std::string dist_text(const dist::Study& study);
std::string dist_json(const dist::Study& study);
Chapter dist_chapter(const dist::Study& study);

/// The cluster, the trace and how time was found, in a sentence or two.
std::string dist_setting(const dist::Result& result);
/// What went wrong in a run, and the flags that replay it.
std::string dist_failure(const dist::Result& result);

}  // namespace heapwright::report
