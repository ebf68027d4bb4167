#include "liveness.hpp"

#include "chapters.hpp"

namespace heapwright::cli {

ChapterWriter liveness_chapter(Command& /*command*/) {
  return [](const trace::Opener& open, const heap::Summary& summary, const Progress& progress) {
    constexpr std::uint64_t kMostForTheBound = 100'000'000;
    constexpr std::uint64_t kMostForPolicies = 2'000'000;
    const std::uint64_t objects = summary.total.allocated.objects;
    if (!summary.header.has(trace::kHasUses) || objects == 0 || objects > kMostForTheBound)
      return report::Chapter();
    return report::liveness_chapter(study_liveness(open, summary, {objects <= kMostForPolicies}, progress));
  };
}

}  // namespace heapwright::cli
