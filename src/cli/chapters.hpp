#pragma once

#include <array>
#include <functional>

#include "command.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/report/chapter.hpp"

namespace heapwright::cli {

/// Analyses a trace for the report. Several run at once.
using ChapterWriter =
    std::function<report::Chapter(const trace::Opener&, const heap::Summary&, const Progress&)>;

// Each is in the file of its name under chapters/. It declares its options for `run` and `report`, and checks
// them as they are parsed, so that a mistake does not cost a recording.
ChapterWriter advice_chapter(Command& command);
ChapterWriter gclog_chapter(Command& command);
ChapterWriter liveness_chapter(Command& command);
ChapterWriter requests_chapter(Command& command);
ChapterWriter waste_chapter(Command& command);

inline constexpr std::array kChapters{advice_chapter, waste_chapter, liveness_chapter, gclog_chapter,
                                      requests_chapter};

}  // namespace heapwright::cli
