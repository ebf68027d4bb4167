#include <memory>
#include <optional>

#include "chapters.hpp"
#include "heapwright/report/comparison.hpp"
#include "heapwright/report/sweep_result.hpp"

namespace heapwright::cli {

ChapterWriter curves_chapter(Command& command) {
  auto chosen = std::make_shared<std::optional<std::vector<std::string>>>();
  command.parsed(
      "--curves", "A,B",
      [chosen](const std::string& list) {
        *chosen = list == "none" ? std::vector<std::string>() : sweep::parse_collectors(list);
      },
      "The collectors with a time-space curve, or all, or none (default: the cheapest to simulate)");
  return [chosen](const trace::Opener& open, const heap::Summary& summary, const Progress& progress) {
    if (summary.peak.live_bytes == 0) return report::Chapter();
    const std::vector<std::string> collectors = chosen->value_or(
        sweep::parse_collectors(report::is_small(summary) ? "mark-sweep,mark-compact,semispace,generational"
                                                          : "mark-compact,semispace"));
    const sweep::Subject subject{open, {{sim::ObjectLayout::kTraced, sweep::census_of(summary)}}};
    return report::curves_chapter(
        sweep::usual_curves(subject, collectors, sweep::Resources::of_machine(), progress));
  };
}

}  // namespace heapwright::cli
