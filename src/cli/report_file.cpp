#include "report_file.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/report/key_points.hpp"
#include "heapwright/report/page.hpp"
#include "heapwright/sim/collectors.hpp"
#include "input.hpp"

namespace heapwright::cli {

std::vector<std::string> all_collectors() {
  std::vector<std::string> names;
  for (const sim::CollectorType& type : sim::collector_types()) names.emplace_back(type.name);
  return names;
}

std::string write_report(const std::filesystem::path& trace, const std::filesystem::path& html,
                         const ReplayPlan& plan) {
  if (std::error_code ignored; std::filesystem::equivalent(trace, html, ignored)) {
    fail("{}: the report would overwrite its own trace", html.string());
  }
  OutputFile file(html);  // First, so that a bad path fails before the work is done.
  const trace::Opener open = open_trace(trace);
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  const report::Comparison comparison =
      report::compare_collectors(open, summary, plan.collectors, plan.heap.resolve(summary.peak.live_bytes),
                                 ProgressBar("Replaying").callback());
  file.write(report::page(trace.filename().string(), summary, comparison));
  file.commit();
  return report::key_points_text(summary, comparison);
}

}  // namespace heapwright::cli
