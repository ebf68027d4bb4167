#include "chapters.hpp"

namespace heapwright::cli {

ChapterWriter advice_chapter(Command& /*command*/) {
  return [](const trace::Opener&, const heap::Summary&, const Progress&) { return report::Chapter(); };
}

}  // namespace heapwright::cli
