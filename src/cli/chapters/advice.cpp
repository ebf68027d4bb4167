#include "heapwright/report/advice.hpp"

#include <memory>

#include "chapters.hpp"
#include "forecast_flags.hpp"

namespace heapwright::cli {

ChapterWriter advice_chapter(Command& command) {
  auto forecast = std::make_shared<ForecastFlags>();
  auto goals = std::make_shared<hotspot::Goals>();
  add_goals(command, *goals);
  forecast->add_costs(command);
  return
      [forecast, goals](const trace::Opener& open, const heap::Summary& summary, const Progress& progress) {
        // Another layout may double the live size.
        if (summary.total.allocated.objects == 0 || summary.peak.live_bytes > hotspot::kMostLive / 2)
          return report::Chapter();
        hotspot::Forecaster forecaster(open, summary, forecast->basis(summary.header), progress);
        return report::advice_chapter(hotspot::advise(forecaster, *goals));
      };
}

}  // namespace heapwright::cli
